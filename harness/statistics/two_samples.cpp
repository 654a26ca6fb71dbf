#include "statistics/two_samples.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/quantiles.hpp"

namespace tare::statistics {
namespace {

/// Larger samples are thinned, which only widens their interval.
constexpr std::size_t most_values = 200;

/// The bounds that a rank statistic with this standard deviation picks from its sorted candidates.
Estimate inside_ranks(double value, const std::vector<double>& sorted, double deviation,
                      double alpha) {
  const double outside =
      static_cast<double>(sorted.size()) / 2 - normal_quantile(alpha) * deviation - 0.5;
  const auto dropped = static_cast<std::size_t>(std::max(outside, 0.0));
  return {value, std::min(value, sorted[dropped]),
          std::max(value, sorted[sorted.size() - 1 - dropped])};
}

void sort_and_thin(std::vector<double>& values) {
  std::sort(values.begin(), values.end());
  if (values.size() <= most_values) return;
  for (std::size_t k = 0; k != most_values; ++k) {
    values[k] = values[(2 * k + 1) * values.size() / (2 * most_values)];
  }
  values.resize(most_values);
}

bool middle_below(const std::vector<double>& lower, const std::vector<double>& upper) {
  return lower[lower.size() - 1 - (lower.size() + 1) / 4] < upper[(upper.size() + 1) / 4];
}

}  // namespace

bool enough_for_ranks(std::size_t first, std::size_t second) {
  const auto [fewer, more] = std::minmax(first, second);
  double orders = 1;  // (first + second) choose fewer, as far as it matters.
  for (std::size_t k = 1; k <= fewer && orders < 40; ++k) {
    orders *= static_cast<double>(more + k) / static_cast<double>(k);
  }
  return fewer >= 2 && orders >= 40;
}

SampleRatio::SampleRatio(std::vector<double> numerator, std::vector<double> denominator)
    : value_(median(numerator) / median(denominator)) {
  sort_and_thin(numerator);
  sort_and_thin(denominator);
  middles_apart_ = middle_below(numerator, denominator) || middle_below(denominator, numerator);
  ratios_.reserve(numerator.size() * denominator.size());
  for (const double above : numerator) {
    for (const double below : denominator) ratios_.push_back(above / below);
  }
  std::sort(ratios_.begin(), ratios_.end());
  deviation_ = std::sqrt(
      static_cast<double>(ratios_.size() * (numerator.size() + denominator.size() + 1)) / 12);
}

Estimate SampleRatio::estimate(double alpha) const {
  return inside_ranks(value_, ratios_, deviation_, alpha);
}

std::vector<double> log_normal_scores(double median, double relative_deviation, std::size_t count) {
  const double sigma = std::sqrt(std::log1p(relative_deviation * relative_deviation));
  std::vector<double> scores(std::min(count, most_values));
  for (std::size_t k = 0; k != scores.size(); ++k) {
    const double place = (static_cast<double>(k) + 0.5) / static_cast<double>(scores.size());
    scores[k] = median * std::exp(sigma * normal_quantile(place));
  }
  return scores;
}

Estimate proportion(std::size_t hits, std::size_t trials) {
  const auto n = static_cast<double>(trials);
  const double share = static_cast<double>(hits) / n;
  const double z = normal_quantile(0.025);
  const double centre = (share + z * z / (2 * n)) / (1 + z * z / n);
  const double reach =
      z * std::sqrt(share * (1 - share) / n + z * z / (4 * n * n)) / (1 + z * z / n);
  return {share, std::max(centre - reach, 0.0), std::min(centre + reach, 1.0)};
}

}  // namespace tare::statistics
