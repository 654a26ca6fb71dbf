#include "sampling/runner.hpp"

namespace tare::sampling {

bool Runner::start(std::size_t number, const PlannedPoint& point) {
  shared_.activity = {is_base_};
  const bool allocates = shared_.allocating.contains(number);
  const bool needs_own = allocates || shared_.slow_at_first.contains(number);
  if (std::exchange(point_, number) != number && (needs_own || is_alone_)) relaunch();
  if (built_data_pinned_ && !point.gpu && (is_threaded() || !knows_threads_of(point))) relaunch();
  if (!launch_) {
    launch_ = allocates ? program_->launch_with_own_allocator() : program_->launch(nullptr);
    is_alone_ = needs_own;
    has_own_allocator_ = allocates;
  }
  return has_gpu_ || !point.gpu;
}

void Runner::relaunch() {
  launch_.reset();
  is_open_ = has_gpu_ = built_data_pinned_ = false;
}

void Runner::recover(const programs::ProgramError& failure) {
  if (!failure.goes_on) return relaunch();
  try {
    close();
  } catch (const programs::ProgramError&) {
    relaunch();
  }
}

programs::Launch& Runner::enter(std::optional<std::size_t> variant, bool on_all_cores) {
  shared_.activity = {is_base_, variant};
  const auto last = std::exchange(shared_.last_to_run, launch_).lock();
  if (last && last != launch_ && is_threaded()) last->freeze(true);
  launch_->pin(!on_all_cores && !is_threaded());
  launch_->freeze(false);
  return *launch_;
}

bool Runner::knows_threads_of(const PlannedPoint& point) const {
  const auto knows = [&](std::size_t variant) { return uses_threads_.contains({point_, variant}); };
  return is_base_
             ? std::ranges::all_of(point.base_variants, [&](auto& v) { return knows(v.second); })
             : std::ranges::all_of(point.cases, [&](auto& v) { return knows(v.first); });
}

/// Does the work on all cores, since a pool that finds only one may start no threads. Returns the
/// CPU time that it took.
os::ThreadSeconds Runner::watch_threads(std::optional<std::size_t> variant,
                                        const std::function<void()>& work) {
  const auto before = enter(variant, true).thread_seconds();
  work();
  const auto after = launch_->thread_seconds();
  os::ThreadSeconds used{0, INFINITY};
  if (after && before) used = after->since(*before);
  // Even if only the fixture has them, workers that spin would take a single core from the job.
  if (used.others_work() && used.others > tuning::thread_probe) shared_.threaded.insert(point_);
  return used;
}

void Runner::open(std::size_t number, const PlannedPoint& point, double slice_seconds) {
  start(number, point);
  point_is_on_gpu_ = point.gpu;
  slice_seconds_ = slice_seconds;
  const bool looks = !point.gpu && !knows_threads_of(point);
  checked_.clear();
  is_open_ = true;
  has_gpu_ = has_gpu_ || point.gpu;
  built_data_pinned_ = built_data_pinned_ || (!looks && !is_threaded());

  const auto build = [&] {
    workload_ = enter({}, looks).open(is_base_ ? point.base_family : point.family,
                                      is_base_ ? point.base_coordinates : point.coordinates);
  };
  looks ? void(watch_threads({}, build)) : build();
}

void Runner::close() {
  if (std::exchange(is_open_, false)) enter({}).close();
}

void Runner::check(std::size_t variant) {
  for (const std::size_t each : {std::size_t{0}, variant}) {
    if (checked_.contains(each)) continue;
    const bool is_first = uses_threads_.emplace(Key{point_, each}, false).second;
    if (is_first && !point_is_on_gpu_) {
      check_and_look_for_threads(each);
    } else {
      checked_[each] = enter(each).check(each);
    }
    // malloc maps a large block until it has seen one freed, and then grows its heap for the next.
    // So a second call still pays for pages that the later ones find ready.
    if (has_own_allocator_ && first_call(each) < tuning::slow_launch)
      enter(each).slice(each, 1, programs::Start::cold);
  }
}

/// A check also resets and reads the data, so only a slice tells what the variant itself does.
void Runner::check_and_look_for_threads(std::size_t variant) {
  const auto check_it = [&] { checked_[variant] = launch_->check(variant); };
  const os::ThreadSeconds in_check = watch_threads(variant, check_it);
  if (in_check.others == 0 && in_check.ended_faults == 0) return;
  double timed = 0;
  double made = 0;
  os::ThreadSeconds used = watch_threads(variant, [&] {
    double wall = 0;
    for (std::int64_t calls = 1; wall < std::max(tuning::thread_probe, 4 * os::cpu_tick());
         calls *= 4) {
      const protocol::Timing timing = launch_->slice(variant, calls, programs::Start::cold);
      timed += timing.seconds;
      made += static_cast<double>(calls);
      wall = timing.wall_seconds;
    }
  });
  // A fixture's restore() is no part of the job. On a busy machine the timed seconds hold waits for
  // a core too, which weigh much in a short probe.
  if (used.first < tuning::short_probe) timed = std::min(timed, made * tuning::longest_probed_call);
  used.first = std::min(used.first, timed);
  if (!used.others_work()) return;
  uses_threads_[{point_, variant}] = true;
  shared_.threaded.insert(point_);
}

Arm Runner::arm(std::size_t variant, programs::Start cold_or_warm) {
  check(variant);
  double& pace = paces_[{point_, variant}];
  const auto timer = [this, variant](programs::Start how) {
    return [this, variant, how](std::int64_t iterations) {
      const protocol::Timing timing = enter(variant).slice(variant, iterations, how);
      if (timing.discarded != 0 && !timing.throttled)
        add_once(shared_.notes, note(NoteCode::gpu_throttled));
      if (timing.throttled) add_once(shared_.notes, note(NoteCode::gpu_stayed_throttled));
      return timing;
    };
  };
  if (pace == 0) pace = slice_seconds_ == 0 ? 1 : find_pace(timer(cold_or_warm), slice_seconds_);
  const bool wakes = is_threaded() && pace < tuning::longest_threaded_lead_in;
  return {timer(wakes ? programs::Start::warm : cold_or_warm), pace};
}

void Runner::pace_by(std::size_t variant, const Slices& slices) {
  paces_[{point_, variant}] = statistics::median(slices.paces);
}

}  // namespace tare::sampling
