#include "judge/evidence.hpp"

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

double strict_error(std::size_t tests) {
  return false_alarm_budget / static_cast<double>(std::max<std::size_t>(tests, 1));
}

Evidence weigh(const std::vector<double>& times, const std::vector<double>& ratios,
               std::size_t tests) {
  const std::vector<double>& samples = ratios.empty() ? times : ratios;
  const double quiet = when_quietest(times, ratios);
  return {estimate_median(samples, interval_error),
          estimate_median(samples, strict_error(tests)),
          reported_interval(samples),
          {quiet, quiet, quiet}};
}

std::optional<Evidence> weigh_overhead(const Observation& seen, std::size_t tests) {
  if (!seen.overhead_samples.empty() && !seen.time_samples.empty()) {
    return weigh(seen.time_samples, seen.overhead_samples, tests);
  }
  if (!seen.overhead) return std::nullopt;
  const Estimate stored = *seen.overhead;
  return Evidence{stored, stored, stored, {stored.value, stored.value, stored.value}};
}

}  // namespace tare::judge
