#include "judge/mean_change.hpp"

#include <cmath>

namespace tare::judge {

std::optional<MeanChange> mean_change(const Run& run) {
  Estimate logs;
  std::size_t count = 0;
  for (const Case& item : run.cases) {
    const auto& change = item.assessment.change;
    if (!item.base || !change || change->on_host || item.base->is_zero() != item.head.is_zero())
      continue;
    if (item.was_screened()) continue;
    // Measured apart, such a reference has a change only if it moved, which would bias the mean.
    if (change->basis == Basis::time && item.info.reference && !item.info.alone) continue;
    logs.value += std::log(change->ratio.value);
    logs.low += std::log(change->ratio.low);
    logs.high += std::log(change->ratio.high);
    ++count;
  }
  if (count == 0) return std::nullopt;
  const auto mean = [&](double sum) { return std::exp(sum / static_cast<double>(count)); };
  return MeanChange{rounded({mean(logs.value), mean(logs.low), mean(logs.high)}), count};
}

}  // namespace tare::judge
