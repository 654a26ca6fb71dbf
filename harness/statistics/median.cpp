#include "statistics/median.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <limits>

namespace tare::statistics {
namespace {

using InDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;

/// The median, with the bounds that leave out so many samples at each end, or with none.
Estimate without_extremes(std::vector<double> samples, std::optional<std::size_t> left_out) {
  std::sort(samples.begin(), samples.end());
  if (!left_out) return {median(samples), 0, std::numeric_limits<double>::infinity()};
  return {median(samples), samples[*left_out], samples[samples.size() - 1 - *left_out]};
}

/// The logarithm of the integral over p in [1/2, 1] of 2 (2p)^agree (2 - 2p)^dissent.
double log_evidence(std::size_t agree, std::size_t dissent) {
  const auto a = static_cast<double>(agree + 1);
  const auto b = static_cast<double>(dissent + 1);
  return (a + b - 1) * std::log(2.0) + std::lgamma(a) + std::lgamma(b) - std::lgamma(a + b) +
         std::log(boost::math::ibetac(a, b, 0.5, InDouble()));
}

}  // namespace

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

std::optional<std::size_t> dissent_allowed(std::size_t count, double alpha) {
  // The evidence falls as the dissent grows: find the least dissent that is too much.
  std::size_t low = 0;
  for (std::size_t high = (count + 1) / 2; low != high;) {
    const std::size_t dissent = (low + high) / 2;
    if (log_evidence(count - dissent, dissent) < -std::log(alpha)) {
      high = dissent;
    } else {
      low = dissent + 1;
    }
  }
  return low == 0 ? std::nullopt : std::optional(low - 1);
}

std::size_t fewest_samples(double alpha) {
  std::size_t count = 1;
  while (!dissent_allowed(count, alpha)) ++count;
  return count;
}

Estimate estimate_median(std::vector<double> samples, double alpha) {
  const auto dissent = dissent_allowed(samples.size(), alpha);
  return without_extremes(std::move(samples), dissent);
}

Estimate estimate_by_lead(std::vector<double> samples, std::size_t lead) {
  const std::size_t count = samples.size();
  return without_extremes(std::move(samples),
                          count < lead ? std::nullopt : std::optional((count - lead) / 2));
}

Estimate quotient(const Estimate& numerator, const Estimate& denominator) {
  return {numerator.value / denominator.value, numerator.low / denominator.high,
          numerator.high / denominator.low};
}

}  // namespace tare::statistics
