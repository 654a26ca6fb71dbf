// One side's program while it is sampled: its current launch, the cores that it runs on, and how
// long each variant took, from which the iteration count of the next slice is chosen.
#pragma once

#include <set>

#include "sampling/plan.hpp"
#include "sampling/slices.hpp"

namespace tare::sampling {

/// What was running last, and so what a ProgramError is blamed on.
struct Activity {
  bool in_base = false;
  std::optional<std::size_t> variant = {};  ///< Nothing while the point's data is built or freed.
};

/// What the two sides' runners share.
struct SharedByRunners {
  Activity activity;
  /// The points at which either side uses threads, by their places in the plan. There both sides
  /// have all cores, and each is stopped during the other's turn, since idle workers spin.
  std::set<std::size_t> threaded;
  // Points of these two kinds get launches of their own, since an earlier point could hide a cost.
  std::set<std::size_t> slow_at_first;  ///< That point may have paid for the first call.
  std::set<std::size_t> allocating;     ///< It may have tuned the allocator, as the driver does.
  std::weak_ptr<programs::Launch> last_to_run;
  Notes notes;  ///< On how the programs had to be run.
};

class Runner {
 public:
  /// `program` is null for a base that is never used.
  Runner(programs::Program* program, bool is_base, SharedByRunners& shared)
      : program_(program), is_base_(is_base), shared_(shared) {}

  programs::Program* program() const { return program_; }

  /// Makes sure of a launch that suits the point, as `open` does too. Returns false if opening the
  /// point will first have to start the GPU.
  bool start(std::size_t number, const PlannedPoint& point);

  /// Ends the launch. The next `open` starts another.
  void relaunch();

  /// After a failure by either side: closes the point, or ends a launch that may be damaged.
  void recover(const programs::ProgramError& failure);

  /// `number` is the point's place in the plan. A `slice_seconds` of 0 is for single calls.
  void open(std::size_t number, const PlannedPoint& point, double slice_seconds);
  void close();
  const protocol::Workload& workload() const { return workload_; }

  /// Checks the reference's output and the variant's, once for each fixture. The first time, it
  /// also finds out whether they use threads.
  void check(std::size_t variant);
  // Of a variant that has been checked at the open point.
  const std::vector<Counter>& counters(std::size_t variant) const {
    return checked_.at(variant).counters;
  }
  double first_call(std::size_t variant) const { return checked_.at(variant).seconds; }
  bool uses_threads(std::size_t variant) const { return uses_threads_.at({point_, variant}); }
  /// The point's next launch looks again.
  void forget_threads(std::size_t variant) { uses_threads_.erase({point_, variant}); }
  /// Whether the launch was started for the open point alone.
  bool is_alone() const { return is_alone_; }

  /// Checks first, so that nothing unchecked is ever timed.
  Arm arm(std::size_t variant, programs::Start cold_or_warm = programs::Start::cold);

  /// Slices of unequal length bias a ratio by their cold starts. Pacing both arms anew from the
  /// same moments keeps one bad first guess from doing that to every launch of the run.
  void pace_by(std::size_t variant, const Slices& slices);

  protocol::Peak peak(std::size_t variant) { return enter(variant).peak(variant); }

 private:
  using Key = std::pair<std::size_t, std::size_t>;  ///< A point and a variant.

  bool is_threaded() const { return shared_.threaded.contains(point_); }
  bool knows_threads_of(const PlannedPoint& point) const;
  /// The launch, once it has the cores for the open point, or all of them.
  programs::Launch& enter(std::optional<std::size_t> variant, bool on_all_cores = false);
  os::ThreadSeconds watch_threads(std::optional<std::size_t> variant,
                                  const std::function<void()>& work);
  void check_and_look_for_threads(std::size_t variant);

  programs::Program* program_;
  bool is_base_;
  SharedByRunners& shared_;
  std::shared_ptr<programs::Launch> launch_;
  bool is_alone_ = false;
  bool has_own_allocator_ = false;
  bool is_open_ = false;
  bool has_gpu_ = false;
  bool built_data_pinned_ = false;  ///< In this launch, whose thread pools may then be on one core.
  std::size_t point_ = 0;
  bool point_is_on_gpu_ = false;
  double slice_seconds_ = 0;
  protocol::Workload workload_;
  std::map<std::size_t, protocol::Checked> checked_;
  std::map<Key, double> paces_;
  std::map<Key, bool> uses_threads_;
};

/// Both sides of a suite, and what is remembered of its cases from one launch to the next.
struct RunnerPair {
  /// `of_base` may be null.
  RunnerPair(programs::Program* of_head, programs::Program* of_base, std::function<double()> clock)
      : head(of_head, false, shared),
        base(of_base, true, shared),
        now(std::move(clock)),
        counts_allocations(of_head->catalog.counts_allocations &&
                           (of_base == nullptr || of_base->catalog.counts_allocations)) {}

  SharedByRunners shared;
  Runner head;
  Runner base;
  std::function<double()> now;
  bool counts_allocations;
  std::set<std::size_t> visited;  ///< The cases, by their places in the plan.
};

}  // namespace tare::sampling
