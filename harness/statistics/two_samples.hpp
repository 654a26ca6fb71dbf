// Estimates for a single look at stored results: the ratio of two samples, and a proportion.
#pragma once

#include <cstddef>
#include <vector>

#include "statistics/median.hpp"

namespace tare::statistics {

/// Whether a rank test on samples of these sizes could ever reach a one-sided 2.5%.
bool enough_for_ranks(std::size_t first, std::size_t second);

/// The ratio of two unpaired positive samples. Its bounds are order statistics of all the pairwise
/// ratios (Hodges and Lehmann's interval, the inverse of the Mann-Whitney test in its normal
/// approximation). They assume independent values, and distributions that differ only in scale.
class SampleRatio {
 public:
  /// Neither is empty.
  SampleRatio(std::vector<double> numerator, std::vector<double> denominator);

  /// The ratio of the medians, with bounds at a one-sided `alpha`. They never pass the least and
  /// the greatest pairwise ratio, so no correction for many cases hides samples that lie apart.
  Estimate estimate(double alpha) const;

  /// Whether the middle halves of the two samples do not overlap.
  bool middles_apart() const { return middles_apart_; }

 private:
  double value_;
  double deviation_;  ///< Of the Mann-Whitney statistic.
  bool middles_apart_;
  std::vector<double> ratios_;
};

/// `count` values, at most 200, at the evenly spaced quantiles of a log-normal distribution.
std::vector<double> log_normal_scores(double median, double relative_deviation, std::size_t count);

/// A proportion with Wilson's 95% interval. `trials` is above 0.
Estimate proportion(std::size_t hits, std::size_t trials);

}  // namespace tare::statistics
