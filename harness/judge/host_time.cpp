#include "judge/host_time.hpp"

namespace tare::judge {
namespace {

Observation host_side_of(const Observation& seen) {
  Observation host{.time_samples = seen.host.time_samples,
                   .overhead_samples = seen.host.overhead_samples,
                   .time = seen.host.time,
                   .overhead = seen.host.overhead};
  host.summarise();
  return host;
}

}  // namespace

std::optional<OnHost> on_host(const Case& item, const Observation& base) {
  OnHost host{{item.info, host_side_of(item.head)}, host_side_of(base)};
  if (!host.item.head.time || !host.base.time) return std::nullopt;
  host.slack = host_slack / item.head.batch / host.base.time->value;
  // Two sides that took turns have a sample from each launch that gave a change.
  const std::vector<double>& now = item.head.host.time_samples;
  const std::vector<double>& before = base.host.time_samples;
  for (std::size_t k = 0; k != std::min({item.change_samples.size(), now.size(), before.size()});
       ++k)
    host.item.change_samples.push_back(now[k] / before[k]);
  return host;
}

std::vector<double> budgeted_overheads(const Observation& seen) {
  std::vector<double> overheads = seen.overhead_samples;
  if (seen.time_samples.empty() || seen.host.time_samples.empty() ||
      seen.host.overhead_samples.size() != overheads.size())
    return overheads;
  const double device = statistics::median(seen.time_samples);
  const double host = statistics::median(seen.host.time_samples);
  const double counted_host = host - host_slack / seen.batch;
  for (std::size_t k = 0; k != overheads.size(); ++k) {
    const double reference_host = host / seen.host.overhead_samples[k];
    if (counted_host <= reference_host) continue;
    const double together = (device + counted_host) / (device / overheads[k] + reference_host);
    overheads[k] = std::max(overheads[k], together);
  }
  return overheads;
}

}  // namespace tare::judge
