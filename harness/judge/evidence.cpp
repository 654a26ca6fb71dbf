#include "judge/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace tare::judge {
namespace {

using statistics::estimate_median;

/// The median sample of the three launches in which the machine was fastest.
double when_quietest(const Case& item, const std::vector<double>& samples) {
  std::vector<std::pair<double, double>> launches;
  for (std::size_t k = 0; k != samples.size(); ++k) {
    // The geometric mean of both sides' times, which favours neither.
    const double ratio = item.overhead_samples.empty() ? 1 : item.overhead_samples.at(k);
    launches.emplace_back(item.time_samples.at(k) / std::sqrt(ratio), samples[k]);
  }
  std::sort(launches.begin(), launches.end());
  std::vector<double> quietest(std::min<std::size_t>(launches.size(), 3));
  for (std::size_t k = 0; k != quietest.size(); ++k) quietest[k] = launches[k].second;
  return statistics::median(quietest);
}

}  // namespace

Evidence weigh(const Case& item, const std::vector<double>& samples, std::size_t suspects) {
  const double strict_error =
      false_alarm_budget / static_cast<double>(std::max<std::size_t>(suspects, 1));
  const Estimate ordinary = estimate_median(samples, interval_error);
  const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
  return {ordinary,
          estimate_median(samples, strict_error),
          {ordinary.value, std::max(ordinary.low, *least), std::min(ordinary.high, *most)},
          when_quietest(item, samples)};
}

}  // namespace tare::judge
