#pragma once

#include <vector>

#include "model/case.hpp"

namespace tare::judge {

/// For each bound of the interval that is reported, and that clears a case: 95% together.
inline constexpr double interval_error = 0.025;
/// For all the alarms of a run together.
inline constexpr double false_alarm_budget = 0.01;

/// Clearing a case wrongly costs one miss, but any one wrong alarm spoils the whole run. So the
/// two are held to different standards, and only suspects pay for the stricter one.
struct Evidence {
  Estimate ordinary;
  Estimate strict;  ///< With the false-alarm budget split over the suspects (Bonferroni).
  Estimate shown;   ///< The ordinary interval, or the samples' range while there is none.
  /// A busy neighbour on the same physical core can favour one of two loops for minutes, which no
  /// number of launches averages out. An alarm must hold in the quietest of them too.
  double quiet = 0;
};

/// `ratios` may stop short of `times`, the launches' times of their numerator. Without them, the
/// times themselves are weighed. `suspects` tests share the false-alarm budget.
Evidence weigh(const std::vector<double>& times, const std::vector<double>& ratios,
               std::size_t suspects);

/// The one-sided error rate of each of so many tests.
double strict_error(std::size_t suspects);

}  // namespace tare::judge
