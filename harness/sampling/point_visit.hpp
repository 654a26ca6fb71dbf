// What one launch of a suite measures at one point: it builds the data, checks the variants, times
// the contrasts that were asked for, and reads the counts.
#pragma once

#include "sampling/runner.hpp"

namespace tare::sampling {

/// The requests at one point, by the number of the head's variant.
using Asked = std::map<std::size_t, const programs::Request*>;

using Take = std::function<void(const programs::Result&)>;

/// Any call may throw ProgramError.
class PointVisit {
 public:
  /// `number` is the point's place in the plan. `window` is in seconds.
  PointVisit(RunnerPair& pair, std::size_t number, const PlannedPoint& point, double window,
             std::mt19937_64& random)
      : pair_(pair), number_(number), point_(point), window_(window), random_(random) {}

  void measure(const Asked& asked, const Take& take);
  /// For sides that cannot take turns. Each case is then timed by its mean over a window.
  void measure_one_side(Runner& runner, const Asked& asked, const Take& take);

 private:
  using Reading = programs::Reading;
  using Request = programs::Request;
  using Result = programs::Result;

  /// Returns the seconds of the set-up.
  double open(const std::vector<Runner*>& runners);
  bool check(std::size_t variant, const Request& request);
  void time_change(std::size_t variant, const Request& request, Result& result);
  Reading time_alone(Runner& runner, std::size_t variant, const Request& request, bool by_means,
                     Result& result);
  PairedSlices against_reference(Runner& runner, std::size_t variant, const Case& item,
                                 Result& result);
  /// A case that is timed by itself has no `base`.
  void add_windows(const Arm* base, const Arm& head, PairedSlices& pairs, bool two_builds,
                   const Request& request, bool by_means, Result& result);
  void add_overhead(Runner& runner, std::size_t variant, const Case& item, Result& result);
  void add_details(Runner& runner, std::size_t variant, const Observation& so_far,
                   Reading& reading) const;
  Reading reading_of(const Runner& runner, const Slices& slices) const;
  /// The runner's number for a variant of the head.
  std::size_t own(const Runner& runner, std::size_t variant) const {
    return &runner == &pair_.base ? point_.base_variants.at(variant) : variant;
  }
  bool is_threaded() const { return pair_.shared.threaded.contains(number_); }
  double slice_seconds() const;

  RunnerPair& pair_;
  std::size_t number_;
  const PlannedPoint& point_;
  double window_;
  std::mt19937_64& random_;
  Slices reference_slices_;  ///< Those that its variants took serve the reference too.
};

}  // namespace tare::sampling
