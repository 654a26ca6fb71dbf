// A GPU in exclusive-process mode admits one process at a time. There, one side times all the
// paired GPU cases and ends, and then the other does. A coin says which is first, so that a drift
// between the two is as likely to favour either.
#include "os/host.hpp"
#include "sampling/sampler.hpp"

namespace tare::sampling {

void Sampler::launch_whole(const std::vector<std::size_t>& order,
                           const std::function<bool()>& proceed) {
  Turns of_head;
  Turns of_base;
  std::array sides = {std::pair(&head_, &of_head), std::pair(&base_, &of_base)};
  std::ranges::shuffle(sides, random_);
  for (const auto& [runner, turns] : sides) {
    for (const std::size_t point : order) {
      if (plan_.points[point].gpu && proceed()) visit_alone(*runner, point, *turns);
    }
    runner->relaunch();
  }
  for (const PlannedPoint& point : plan_.points) {
    for (const auto& [variant, index] : point.cases) {
      // A failure that cost an earlier case may have cost this one too.
      if (wants_change(index) && of_head.contains(index) && of_base.contains(index))
        add_change(point, index, of_head[index], of_base[index]);
      // Time ran out on it. Should more be granted, it must not be timed by slices.
      if (point.gpu && wants_change(index)) needs_[index] = Contrasts::none;
    }
  }
}

void Sampler::visit_alone(Runner& runner, std::size_t point, Turns& turns) {
  const PlannedPoint& planned = plan_.points[point];
  Visit visit{point, planned, gpu_slice};
  bool is_open = false;
  const Turn* lost_point = nullptr;
  for (const auto& [variant, index] : planned.cases) {
    if (!wants_change(index)) continue;
    Turn& turn = turns[index];
    if (lost_point != nullptr) {
      turn = *lost_point;
      continue;
    }
    try {
      if (!std::exchange(is_open, true)) {
        const bool starts = runner.must_start(point, planned);
        const double started = os::now();
        visit.workload = runner.open(point, planned, visit.slice_seconds);
        if (starts) excuse_start(os::now() - started);
      }
      time_alone(runner, visit, &runner == &base_ ? planned.base_variants.at(variant) : variant,
                 plan_.cases[index], turn);
    } catch (const programs::ProgramError& failure) {
      turn = {.failure = failure, .failed_in = shared_->activity};
      if (shared_->activity.variant.value_or(0) == 0) lost_point = &turn;
      runner.recover(failure);
      is_open = false;
    }
  }
  try {
    runner.close();
  } catch (const programs::ProgramError& failure) {
    for (const auto& [variant, index] : planned.cases) {
      if (turns.contains(index))
        turns[index] = {.failure = failure, .failed_in = shared_->activity};
    }
    runner.relaunch();
  }
}

/// No slice can be set against the other side's, so every case is timed by its mean over a window.
void Sampler::time_alone(Runner& runner, const Visit& visit, std::size_t variant, Case& item,
                         Turn& turn) {
  const double started = os::now();
  if (variant != 0) {
    turn.slices =
        turn.against_reference.emplace(against_reference(runner, visit, variant, item)).head;
  } else {
    const Arm reference = runner.arm(0);
    turn.slices.run(reference.timer, iterations_for(reference.pace, visit.slice_seconds));
  }
  const Arm arm = runner.arm(variant);
  Windows(window_, arm.pace, arm.pace).run(arm, turn.slices);
  Observation& seen = &runner == &base_ ? item.base.value() : item.head;
  for (const Counter& counter : runner.counters(variant)) seen.add_counter(counter);
  turn.workload = visit.workload;
  turn.seconds = os::now() - started;
}

void Sampler::add_change(const PlannedPoint& point, std::size_t index, const Turn& head,
                         const Turn& base) {
  if (head.failure) {
    shared_->activity = head.failed_in;
    return blame(point, *head.failure, !base.failure);
  }
  if (base.failure) {
    shared_->activity = base.failed_in;
    return blame_base(point, *base.failure);
  }
  Case& item = plan_.cases[index];
  for (const auto& [seen, turn] : {std::pair(&item.head, &head), {&item.base.value(), &base}}) {
    record(*seen, turn->slices, turn->workload, point.gpu);
    if (const auto& pairs = turn->against_reference) record_overhead(*seen, *pairs, pairs->ratio);
  }
  item.change_samples.push_back(
      rounded(item.head.time_samples.back() / item.base.value().time_samples.back(), 5));
  states_[index].window_check.close();
  ++states_[index].launches;
  needs_[index] = Contrasts::none;
  schedule_.charge(index, head.seconds + base.seconds, head.seconds + base.seconds);
  add_once(shared_->notes, note(NoteCode::gpu_exclusive));
}

}  // namespace tare::sampling
