#include "judge/calibration.hpp"

#include "formats/fields.hpp"
#include "judge/comparison.hpp"

namespace tare::judge {
namespace {

Verdict replayed(const Case& measured, double slowdown, const Policy& policy) {
  Case item = measured;
  static_cast<Measurements&>(item) = {};
  item.base.emplace();
  item.change_samples.clear();
  for (std::size_t k = 0; k != measured.change_samples.size(); ++k) {
    item.time_samples.push_back(measured.time_samples[k] * slowdown);
    item.change_samples.push_back(measured.change_samples[k] * slowdown);
    if (paired_need(item, policy) == measure::Need::nothing) break;
  }
  return judged_paired(item, policy).verdict.value();
}

}  // namespace

void Calibration::add_round(const std::vector<Case>& round, const Policy& policy) {
  bool alarm = false;
  for (const Case& item : round) {
    if (item.outcome != Outcome::measured || item.change_samples.empty()) continue;
    const Verdict verdict = replayed(item, 1, policy);
    alarm = alarm || verdict == Verdict::regressed;
    ++trials;
    inconclusive += verdict == Verdict::inconclusive ? 1 : 0;
    for (std::size_t k = 0; k != caught.size(); ++k) {
      caught[k] += replayed(item, calibration_slowdowns[k], policy) == Verdict::regressed ? 1 : 0;
    }

    auto entry = std::find_if(cases.begin(), cases.end(),
                              [&](const Resolution& known) { return known.name == item.name; });
    if (entry == cases.end()) entry = cases.insert(entry, {item.name, {}, {}});
    const Evidence change = weigh(item.time_samples, item.change_samples, policy.suspects);
    if (change.strict.low == 0) continue;
    const double reach = std::max(change.strict.high, 1 / change.strict.low);
    entry->noise.push_back(reach - 1);
    entry->smallest.push_back(reach * (1 + paired_threshold_for(item, policy)) - 1);
  }
  ++rounds;
  rounds_with_alarm += alarm ? 1 : 0;
}

std::string to_json(const Calibration& calibration) {
  using results::Json;
  Json head = {{"format", 1},
               {"rounds", calibration.rounds},
               {"false_alarms", calibration.rounds_with_alarm},
               {"trials", calibration.trials},
               {"inconclusive", calibration.inconclusive}};
  for (std::size_t k = 0; k != calibration.caught.size(); ++k) {
    head["detected"].push_back(
        {{"ratio", calibration_slowdowns[k]}, {"count", calibration.caught[k]}});
  }
  std::vector<Json> cases;
  for (const Calibration::Resolution& each : calibration.cases) {
    Json& entry = cases.emplace_back(Json{{"name", each.name}});
    if (each.noise.empty()) continue;
    entry["noise"] = statistics::median(each.noise);
    entry["smallest_change"] = statistics::median(each.smallest);
  }
  return results::dump_with_list(head, "cases", cases);
}

}  // namespace tare::judge
