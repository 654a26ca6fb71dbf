// One side's program while it is sampled: its current launch, and how long each variant took, from
// which the iteration count of the next slice is chosen.
#pragma once

#include <set>

#include "sampling/plan.hpp"
#include "sampling/slices.hpp"

namespace tare::sampling {

/// What was running last, and so what a Refusal is blamed on.
struct Activity {
  bool in_base = false;
  std::optional<std::size_t> variant = {};  ///< Nothing while the point's data is built or freed.
};

class Runner {
 public:
  /// Keeps `activity` up to date. `program` is null for a base that is never used. Stalls may
  /// only be taken off where both sides report them.
  Runner(programs::Program* program, bool is_base, bool uses_stalls,
         std::shared_ptr<Activity> activity)
      : program_(program),
        is_base_(is_base),
        uses_stalls_(uses_stalls),
        activity_(std::move(activity)) {}

  /// Whether opening this point would first start the program, or its GPU.
  bool must_start(const PlannedPoint& point) const { return !launch_ || (point.gpu && !has_gpu_); }

  /// Ends the launch. The next `open` starts another.
  void relaunch();

  /// After a refusal by either side: closes the point, or ends a launch that may be damaged.
  void recover(const programs::Refusal& refusal);

  /// `number` is the point's place in the plan. A `slice_seconds` of 0 is for single calls.
  protocol::Workload open(std::size_t number, const PlannedPoint& point, double slice_seconds);
  void close();

  /// Checks the reference's output and the variant's, once for each fixture.
  void check(std::size_t variant);

  /// Checks first, so that nothing unchecked is ever timed.
  Arm arm(std::size_t variant, programs::Start start = programs::Start::cold);

  /// Slices of unequal length bias a ratio by their cold starts. Pacing both arms anew from the
  /// same moments keeps one bad first guess from doing that to every launch of the run.
  void pace_by(std::size_t variant, const Slices& slices);

 private:
  programs::Program* program_;
  bool is_base_;
  bool uses_stalls_;
  std::shared_ptr<Activity> activity_;
  std::unique_ptr<programs::Launch> launch_;
  bool is_open_ = false;
  bool has_gpu_ = false;
  std::size_t point_ = 0;
  double slice_seconds_ = 0;
  std::set<std::size_t> checked_;
  std::map<std::pair<std::size_t, std::size_t>, double> paces_;
};

}  // namespace tare::sampling
