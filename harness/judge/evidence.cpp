#include "judge/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace tare::judge {
namespace {

using statistics::estimate_median;

/// The median sample of the launches in which the machine was fastest: three, or one in
/// twenty-two where there are more than a run ever takes.
double when_quietest(const std::vector<double>& times, const std::vector<double>& ratios) {
  std::vector<std::pair<double, double>> launches;
  for (std::size_t k = 0; k != times.size() && (ratios.empty() || k != ratios.size()); ++k) {
    // The geometric mean of both sides' times, which favours neither.
    launches.push_back(ratios.empty() ? std::pair(times[k], times[k])
                                      : std::pair(times[k] / std::sqrt(ratios[k]), ratios[k]));
  }
  std::sort(launches.begin(), launches.end());
  std::vector<double> quietest(
      std::max(launches.size() / 22, std::min<std::size_t>(launches.size(), 3)));
  for (std::size_t k = 0; k != quietest.size(); ++k) quietest[k] = launches[k].second;
  return statistics::median(quietest);
}

}  // namespace

double strict_error(std::size_t suspects) {
  return false_alarm_budget / static_cast<double>(std::max<std::size_t>(suspects, 1));
}

Evidence weigh(const std::vector<double>& times, const std::vector<double>& ratios,
               std::size_t suspects) {
  const std::vector<double>& samples = ratios.empty() ? times : ratios;
  const Estimate ordinary = estimate_median(samples, interval_error);
  const auto [least, most] = std::minmax_element(samples.begin(), samples.end());
  return {ordinary,
          estimate_median(samples, strict_error(suspects)),
          {ordinary.value, std::max(ordinary.low, *least), std::min(ordinary.high, *most)},
          when_quietest(times, ratios)};
}

}  // namespace tare::judge
