#include "judge/calibration.hpp"

#include "judge/assess.hpp"

namespace tare::judge {
namespace {

Verdict replayed(const Case& measured, double slowdown, const Policy& policy) {
  Case item{measured.info, {}, Observation()};
  for (std::size_t k = 0; k != measured.change_samples.size(); ++k) {
    item.head.time_samples.push_back(measured.head.time_samples[k] * slowdown);
    item.change_samples.push_back(measured.change_samples[k] * slowdown);
    if (assess(item, policy).need.urgency == Urgency::none) break;
  }
  return assess(item, policy).verdict.value();
}

}  // namespace

void add_round(Calibration& calibration, const std::vector<Case>& round, const Policy& policy) {
  bool alarm = false;
  for (const Case& item : round) {
    if (!item.head.measured() || item.change_samples.empty()) continue;
    const Verdict verdict = replayed(item, 1, policy);
    alarm = alarm || verdict == Verdict::regressed;
    ++calibration.trials;
    calibration.inconclusive += verdict == Verdict::inconclusive ? 1 : 0;
    for (std::size_t k = 0; k != calibration.caught.size(); ++k) {
      calibration.caught[k] +=
          replayed(item, Calibration::slowdowns[k], policy) == Verdict::regressed ? 1 : 0;
    }

    auto& cases = calibration.cases;
    auto entry = std::ranges::find(cases, item.info.name, &Calibration::Resolution::name);
    if (entry == cases.end()) entry = cases.insert(entry, {item.info.name});
    const Estimate strict = weigh(item.head.time_samples, item.change_samples, policy.tests).strict;
    if (strict.low == 0) continue;
    const double reach = std::max(strict.high, 1 / strict.low);
    entry->noise.push_back(reach - 1);
    entry->smallest.push_back(reach * (1 + threshold_for(item.info, Basis::paired, policy)) - 1);
  }
  ++calibration.rounds;
  calibration.rounds_with_alarm += alarm ? 1 : 0;
}

}  // namespace tare::judge
