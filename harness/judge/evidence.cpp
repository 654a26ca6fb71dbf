#include "judge/evidence.hpp"

#include <cmath>

#include "judge/host_time.hpp"

namespace tare::judge {
namespace {

using statistics::estimate_median;

/// The median sample of the launches with the lowest `times`: three, or one in twenty-two where
/// there are many.
double when_quietest(const std::vector<double>& times, const std::vector<double>& samples) {
  std::vector<std::pair<double, double>> launches;
  for (std::size_t k = 0; k != std::min(times.size(), samples.size()); ++k) {
    launches.emplace_back(times[k], samples[k]);
  }
  std::sort(launches.begin(), launches.end());
  std::vector<double> quietest(
      std::max(launches.size() / 22, std::min<std::size_t>(launches.size(), 3)));
  for (std::size_t k = 0; k != quietest.size(); ++k) quietest[k] = launches[k].second;
  return statistics::median(quietest);
}

/// Bounds from few launches. They assume that noise seldom makes a launch look `plain_ratio` times
/// slower or faster than the truth. A launch that far on the other side shows that it does.
Estimate plain_bounds(const std::vector<double>& samples) {
  const auto [value, low, high] = statistics::estimate_by_lead(samples, plain_lead);
  const auto [least, most] = std::ranges::minmax(samples);
  return {value, std::min(low / plain_ratio, least * plain_ratio),
          std::max(high * plain_ratio, most / plain_ratio)};
}

}  // namespace

double strict_error(std::size_t tests) {
  return false_alarm_bound / 2 / static_cast<double>(std::max<std::size_t>(tests, 1));
}

Evidence weigh(const std::vector<double>& times, const std::vector<double>& ratios,
               std::size_t tests) {
  const std::vector<double>& samples = ratios.empty() ? times : ratios;
  std::vector<double> times_below = times;
  for (std::size_t k = 0; k != std::min(times.size(), ratios.size()); ++k)
    times_below[k] /= ratios[k];
  Evidence evidence{estimate_median(samples, interval_error),
                    estimate_median(samples, strict_error(tests)),
                    reported_interval(samples),
                    {statistics::median(samples), when_quietest(times_below, samples),
                     when_quietest(times, samples)}};
  const Estimate plain = plain_bounds(samples);
  for (Estimate* bounds : {&evidence.strict, &evidence.quiet}) {
    bounds->low = std::max(bounds->low, plain.low);
    bounds->high = std::min(bounds->high, plain.high);
  }
  return evidence;
}

std::optional<Evidence> weigh_overhead(const Observation& seen, std::size_t tests) {
  if (!seen.overhead_samples.empty() && !seen.time_samples.empty()) {
    return weigh(seen.time_samples, budgeted_overheads(seen), tests);
  }
  if (!seen.overhead) return std::nullopt;
  const Estimate stored = *seen.overhead;
  return Evidence{stored, stored, stored, {stored.value, stored.value, stored.value}};
}

}  // namespace tare::judge
