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
  std::weak_ptr<programs::Launch> last_to_run;
  Notes notes;  ///< On how the programs had to be run.
  // What may be used only where both sides offer it.
  bool has_stalls = false;
  bool has_lead_in = false;
};

class Runner {
 public:
  /// `program` is null for a base that is never used.
  Runner(programs::Program* program, bool is_base, std::shared_ptr<SharedByRunners> shared)
      : program_(program), is_base_(is_base), shared_(std::move(shared)) {}

  bool has_program() const { return program_ != nullptr; }

  /// Whether opening this point would first start the program, or its GPU.
  bool must_start(std::size_t number, const PlannedPoint& point) const;

  /// Ends the launch. The next `open` starts another.
  void relaunch();

  /// After a failure by either side: closes the point, or ends a launch that may be damaged.
  void recover(const programs::ProgramError& failure);

  /// `number` is the point's place in the plan. A `slice_seconds` of 0 is for single calls.
  protocol::Workload open(std::size_t number, const PlannedPoint& point, double slice_seconds);
  void close();

  /// Checks the reference's output and the variant's, once for each fixture. The first time, it
  /// also finds out whether they use threads.
  void check(std::size_t variant);
  // Of a variant that has been checked at the open point.
  const std::vector<Counter>& counters(std::size_t variant) const {
    return checked_.at(variant).counters;
  }
  bool uses_threads(std::size_t variant) const { return uses_threads_.at({point_, variant}); }

  /// Checks first, so that nothing unchecked is ever timed.
  Arm arm(std::size_t variant, programs::Start start = programs::Start::cold);

  /// Slices of unequal length bias a ratio by their cold starts. Pacing both arms anew from the
  /// same moments keeps one bad first guess from doing that to every launch of the run.
  void pace_by(std::size_t variant, const Slices& slices);

  bool reports_peak() const {
    return program_->catalog.reports_peak && (!point_is_on_gpu_ || program_->catalog.times_host);
  }
  double peak_bytes(std::size_t variant);

 private:
  using Key = std::pair<std::size_t, std::size_t>;  ///< A point and a variant.

  bool is_threaded() const { return shared_->threaded.contains(point_); }
  bool knows_threads_of(const PlannedPoint& point) const;
  /// The launch, once it has the cores for the open point, or all of them.
  programs::Launch& enter(std::optional<std::size_t> variant, bool on_all_cores = false);
  os::ThreadSeconds watch_threads(std::optional<std::size_t> variant,
                                  const std::function<void()>& work);
  void check_and_look_for_threads(std::size_t variant);

  programs::Program* program_;
  bool is_base_;
  std::shared_ptr<SharedByRunners> shared_;
  std::shared_ptr<programs::Launch> launch_;
  bool is_open_ = false;
  bool has_gpu_ = false;
  bool built_data_pinned_ = false;  ///< In this launch, whose thread pools may then be on one core.
  std::size_t point_ = 0;
  bool point_is_on_gpu_ = false;
  double slice_seconds_ = 0;
  std::map<std::size_t, protocol::Checked> checked_;
  std::map<Key, double> paces_;
  std::map<Key, bool> uses_threads_;
};

}  // namespace tare::sampling
