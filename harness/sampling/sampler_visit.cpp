// What one launch measures at one point.
#include "os/host.hpp"
#include "sampling/sampler.hpp"

namespace tare::sampling {
namespace {

constexpr double shortest_steady_call = 5e-9;
constexpr double longest_lead_in = 5e-3;  // Longer calls outgrow the shared cache too.

/// Most go to the cases with tight limits, and to those that have stayed undecided.
std::size_t pairs_for(const Case& item, double pair_seconds) {
  const std::size_t boost = item.head.time_samples.size() < usual_launches ? 1 : 2;
  const double allowance = (item.info.starred ? 24e-3 : 4e-3) * static_cast<double>(boost);
  const auto affordable = static_cast<std::size_t>(allowance / pair_seconds / 2) * 2;
  if (pair_seconds > slow_launch) return 1;
  return std::clamp<std::size_t>(affordable, item.info.starred ? 4 : 2, 24 * boost);
}

/// Two processes differ by where their memory lies, which more pairs in one launch cannot average
/// out. So a comparison takes fewer pairs than a run, and more launches.
std::size_t change_pairs_for(const Case& item, double pair_seconds) {
  const std::size_t boost = item.head.time_samples.size() < usual_launches ? 1 : 2;
  const auto affordable = static_cast<std::size_t>(20e-3 / pair_seconds / 2) * 2;
  return pair_seconds > slow_launch ? 1 : std::clamp<std::size_t>(affordable, 2, 12 * boost);
}

double pair_seconds(const Arm& a, const Arm& b, double slice_seconds) {
  return std::max(a.pace, slice_seconds) + std::max(b.pace, slice_seconds);
}

}  // namespace

void Sampler::sample(std::size_t point, const std::function<bool()>& proceed) {
  const PlannedPoint& planned = plan_.points[point];
  Visit visit{point, planned, planned.gpu ? gpu_slice : has_lead_in() ? 50e-6 : 100e-6};
  const auto open_head = [&] { visit.workload = head_.open(point, planned, visit.slice_seconds); };
  // Whichever fixture is built first gets other memory, so each side is first half the time.
  const bool paired = std::ranges::any_of(
      planned.cases, [&](const auto& entry) { return wants_change(entry.second); });
  const bool head_first = !paired || random_() % 2 == 0;
  const bool starts =
      head_.must_start(point, planned) || (paired && base_.must_start(point, planned));
  const double started = os::now();
  if (head_first) open_head();
  if (paired) visit.base_workload = base_.open(point, planned, visit.slice_seconds);
  if (!head_first) open_head();
  // Starting the program, or its GPU, is no cost of the point that happens to come first.
  if (starts) excuse_start(os::now() - started);
  const double set_up = starts ? 0 : os::now() - started;
  double unpaid = set_up;

  // The reference comes last, since the slices that its variants took serve it too.
  std::vector<std::pair<std::size_t, std::size_t>> turns(planned.cases.begin(),
                                                         planned.cases.end());
  if (turns.front().first == 0) std::rotate(turns.begin(), turns.begin() + 1, turns.end());
  // Until the changes are measured, neither side may do anything that the other does not.
  std::stable_partition(turns.begin(), turns.end(), [&](const auto& turn) {
    return plan_.cases[turn.second].base.has_value();
  });
  std::vector<std::pair<std::size_t, Contrasts>> compared;
  std::vector<std::size_t> timed;
  for (const auto& [variant, index] : turns) {
    if (needs_[index] == Contrasts::none || (variant != 0 && !proceed())) continue;
    Case& item = plan_.cases[index];
    const double begun = os::now();
    double pair_time = 0;
    if (!is_for_later(planned) && check_or_put_off(visit, variant) && !is_for_later(planned)) {
      if (is_threaded(point)) {
        visit.slice_seconds = threaded_slice;
        note_threads(visit, variant, item);
      }
      timed.push_back(variant);
      if (item.base) {
        pair_time = sample_change(visit, variant, item);
        compared.emplace_back(variant, needs_[index]);
      } else {
        sample_alone(visit, variant, item);
      }
      ++states_[index].launches;
    }
    needs_[index] = Contrasts::none;
    const double took = os::now() - begun;
    schedule_.charge(index, took + std::exchange(unpaid, 0), std::max(took + set_up, pair_time));
  }
  for (const auto& [variant, need] : compared) sample_overheads(visit, variant, need);
  for (const std::size_t variant : timed) sample_memory_and_counters(visit, variant);
  head_.close();
  base_.close();
}

/// A case that turns out slow at its first call leaves the launch, and waits for its share of the
/// time.
bool Sampler::check_or_put_off(const Visit& visit, std::size_t variant) {
  const std::size_t index = visit.point.cases.at(variant);
  std::vector<std::pair<Runner*, std::size_t>> sides = {{&head_, variant}};
  if (plan_.cases[index].base) sides.emplace_back(&base_, visit.point.base_variants.at(variant));
  // The array that was checked last keeps more of a shared cache for many slices, which made that
  // side 7% faster. So a coin says which side is checked first.
  std::shuffle(sides.begin(), sides.end(), random_);
  const bool unknown = undecided_ > 1 && states_[index].launches == 0 && !schedule_.is_slow(index);
  const double started = os::now();
  return std::ranges::all_of(sides, [&](const auto& side) {
    side.first->check(side.second);
    return !unknown || os::now() - started <= slow_launch;
  });
}

PairedSlices Sampler::against_reference(Runner& runner, const Visit& visit, std::size_t variant,
                                        Case& item) {
  const Arm reference = runner.arm(0);
  const Arm other = runner.arm(variant);
  const double seconds = pair_seconds(reference, other, visit.slice_seconds);
  const std::size_t count = !item.base ? pairs_for(item, seconds)
                            : item.info.starred
                                ? std::min<std::size_t>(change_pairs_for(item, 2 * seconds), 12)
                                : 2;
  PairedSlices pairs = run_pairs(reference, other, count, visit.slice_seconds, random_);
  runner.pace_by(0, pairs.base);
  runner.pace_by(variant, pairs.head);
  if (reference.pace < shortest_steady_call) add_once(item.head.notes, note(NoteCode::tiny_call));
  return pairs;
}

void Sampler::sample_alone(Visit& visit, std::size_t variant, Case& item) {
  const std::size_t index = visit.point.cases.at(variant);
  if (variant != 0) {
    PairedSlices pairs = against_reference(head_, visit, variant, item);
    const Arm reference = head_.arm(0);
    include_slow_calls(index, &reference, head_.arm(variant), pairs);
    record_overhead(item.head, pairs, pairs.ratio);
    visit.reference_slices.absorb(pairs.base);
    return record(item.head, pairs.head, visit.workload, visit.point.gpu);
  }
  if (visit.reference_slices.seconds.empty()) {
    const Arm reference = head_.arm(0);
    auto left = pairs_for(item, std::max(reference.pace, visit.slice_seconds));
    for (; left != 0; --left) {
      visit.reference_slices.run(reference.timer,
                                 iterations_for(reference.pace, visit.slice_seconds));
    }
  }
  PairedSlices alone{.head = visit.reference_slices};
  if (item.info.alone) {
    head_.pace_by(0, alone.head);
    include_slow_calls(index, nullptr, head_.arm(0), alone);
  } else {
    states_[index].window_check.close();  // Its variants' overheads include its slow calls.
  }
  record(item.head, alone.head, visit.workload, visit.point.gpu);
}

/// Returns the seconds of one pair.
double Sampler::sample_change(Visit& visit, std::size_t variant, Case& item) {
  const std::size_t in_base = visit.point.base_variants.at(variant);
  const std::size_t index = visit.point.cases.at(variant);
  if (random_() % 2 == 0) head_.arm(variant);  // The first use finds the pace, which warms it too.
  Arm base = base_.arm(in_base);
  Arm head = head_.arm(variant);
  // The other process has just had the core and its caches. Refilling them takes the same time on
  // both sides, which dilutes a change: 5% more work read as 3% in a case bound by the cache. In
  // the shared cache, the side that last ran twice in a row stays 20% faster for many slices.
  if (has_lead_in() && !visit.point.gpu && std::max(base.pace, head.pace) < longest_lead_in) {
    base = base_.arm(in_base, programs::Start::warm);
    head = head_.arm(variant, programs::Start::warm);
  }
  const double seconds = pair_seconds(base, head, visit.slice_seconds);
  const std::size_t count = change_pairs_for(item, seconds);
  PairedSlices pairs = run_in_turns(base, head, count, visit.slice_seconds, random_);
  schedule_.add_timed(index, static_cast<double>(count) * seconds);
  base_.pace_by(in_base, pairs.base);
  head_.pace_by(variant, pairs.head);
  base = base_.arm(in_base);
  include_slow_calls(index, &base, head_.arm(variant), pairs);

  const double per_operation = visit.base_workload.operations / visit.workload.operations;
  item.change_samples.push_back(rounded(pairs.ratio * per_operation, 5));
  record(item.head, pairs.head, visit.workload, visit.point.gpu);
  record(*item.base, pairs.base, visit.base_workload, visit.point.gpu);
  return seconds;
}

void Sampler::sample_overheads(const Visit& visit, std::size_t variant, Contrasts need) {
  Case& item = plan_.cases[visit.point.cases.at(variant)];
  const auto add = [&](Observation& side, Runner& runner, std::size_t its_variant) {
    if (its_variant == 0) return;
    PairedSlices pairs = against_reference(runner, visit, its_variant, item);
    const Arm reference = runner.arm(0);
    const bool by_means =
        has_note(item.head.notes, NoteCode::uneven) &&
        run_windows(&reference, runner.arm(its_variant), pairs, /*two_builds=*/false, nullptr);
    record_overhead(side, pairs, by_means ? pairs.ratio_of_means() : pairs.ratio);
  };
  if (need >= Contrasts::overhead) add(item.head, head_, variant);
  if (need >= Contrasts::base_overhead)
    add(*item.base, base_, visit.point.base_variants.at(variant));
}

}  // namespace tare::sampling
