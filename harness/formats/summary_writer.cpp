// Writes the small files that tare never reads back: a bisection, a calibration and a gate.
#include "formats/case_json.hpp"
#include "formats/result_files.hpp"

namespace tare::formats {

std::string to_json(const Bisection& bisection) {
  std::vector<Json> suspects;
  suspects.reserve(bisection.suspects.size());
  for (const Commit& commit : bisection.suspects) {
    suspects.push_back({{"commit", commit.id}, {"subject", commit.subject}});
  }
  const char* const unblamed = bisection.gate.passed() ? "no-change" : "undecided";
  const Json head = {{"format", format_version},
                     {"case", bisection.ends.info.name},
                     {"outcome", suspects.empty()       ? unblamed
                                 : suspects.size() == 1 ? "commit"
                                                        : "range"},
                     {"ratio", bisection.ends.assessment.change.value().ratio.value},
                     {"gate", encode_gate(bisection.gate)}};
  return dump_with_list(head, "suspects", suspects);
}

std::string to_json(const Calibration& calibration) {
  Json head = {{"format", format_version},
               {"rounds", calibration.rounds},
               {"false_alarms", calibration.rounds_with_alarm},
               {"trials", calibration.trials},
               {"inconclusive", calibration.inconclusive}};
  if (calibration.left_out != 0) head["cases_left_out"] = calibration.left_out;
  for (std::size_t k = 0; k != calibration.caught.size(); ++k) {
    head["detected"].push_back(
        {{"ratio", Calibration::slowdowns[k]}, {"count", calibration.caught[k]}});
  }
  head["gate"] = encode_gate(calibration.gate);
  std::vector<Json> cases;
  for (const Calibration::Resolution& each : calibration.cases) {
    Json& entry = cases.emplace_back(Json{{"name", each.name}});
    if (each.noise.empty()) continue;
    entry["noise"] = statistics::median(each.noise);
    entry["smallest_change"] = statistics::median(each.smallest);
  }
  return dump_with_list(head, "cases", cases);
}

std::string to_json(const Gate& gate) {
  const Json file = {{"format", format_version}, {"gate", encode_gate(gate)}};
  return dump(file) + '\n';
}

}  // namespace tare::formats
