// What samples show about a ratio, to the two standards that a verdict needs. However a base was
// measured, it ends up as this one kind of evidence, so that one set of rules judges it.
#pragma once

#include "judge/policy.hpp"

namespace tare::judge {

/// The chance of any false alarm in a whole run.
inline constexpr double false_alarm_bound = 0.01;

/// A plain change is decided once this many more launches show it than do not.
inline constexpr std::size_t plain_lead = 5;

/// Clearing a case wrongly costs one miss, but any one wrong alarm spoils the whole run. So the
/// two are held to different standards, and only cases that look worse pay for the stricter one.
struct Evidence {
  Estimate ordinary;  ///< A 95% interval. It can clear a case.
  Estimate strict;    ///< With the bound on false alarms split over the tests (Bonferroni).
  Estimate shown;     ///< The ordinary interval, or the samples' range while there is none.
  /// The ratio in the launches where the machine was fastest. A busy neighbour on the same physical
  /// core can favour one of two loops for minutes, so an alarm must hold in these too. The side
  /// that is said to be faster tells which they are, since the other's slowness cannot touch it.
  Estimate quiet;
  /// A baseline's high end over its low one. No number of samples makes an interval narrower.
  double least_width = 1;
};

/// The one-sided error rate of each of so many sign tests. Those of the median share half of that
/// bound, and those of the odd launches a tenth. The rest is for plain changes.
double strict_error(std::size_t tests);
inline double odd_error(std::size_t tests) { return strict_error(tests) / 5; }

/// `ratios` may stop short of `times`, the launches' times of their numerator. Without them, the
/// times themselves are weighed.
Evidence weigh(const std::vector<double>& times, const std::vector<double>& ratios,
               std::size_t tests);

/// On the overhead that a case's budget limits, if it has one.
std::optional<Evidence> weigh_overhead(const Observation& seen, std::size_t tests);

/// On head over base, or nothing if one of them has no time. Adds what the reader should know of
/// the method to `remarks`.
std::optional<Evidence> weigh_change(const Case& item, const Observation& base, const Change& kind,
                                     const Policy& policy, Notes& remarks);

}  // namespace tare::judge
