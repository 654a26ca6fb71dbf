#include "workflows/adoption.hpp"

#include "formats/case_json.hpp"
#include "formats/rule_files.hpp"
#include "judge/policy.hpp"

namespace tare::workflows {
namespace {

using formats::Json;

/// A wide budget over the tight one. Another CPU or compiler seldom doubles an overhead.
constexpr double widening = 2;

/// Leaves room for the variant's noise. It never loosens a budget that already gates here, and is
/// otherwise no tighter than that of every other class.
double tight_overhead(const Case& item, const Terms& present) {
  const double top =
      item.head.overhead.value().high * (1 + judge::threshold_for(item.info, Basis::overhead, {}));
  return std::min(std::max(std::ceil(top * 100) / 100, present.overhead_elsewhere.value_or(0)),
                  present.limits.overhead.value_or(INFINITY));
}

Json rule_for(const Case& item) {
  return {{"suite", item.info.suite}, {"pattern", Pattern::exactly(item.info.name)}};
}

std::vector<Json> rules_as_written(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return {};
  try {
    return formats::read_json(file, formats::Comments::refused)
        .at("rules")
        .get<std::vector<Json>>();
  } catch (const InputError&) {
    throw InputError(file.string() + R"( has comments, which adding rules would lose; move them)"
                                     R"( into "reason" fields)");
  }
}

}  // namespace

Adoption adopt_budgets(const std::filesystem::path& file, const std::vector<Case>& cases,
                       const std::string& reason) {
  const auto rules =
      std::filesystem::exists(file) ? formats::read_budgets(file) : std::vector<Rule>();
  std::vector<Json> wide;
  std::vector<Json> tight;
  for (const Case& item : cases) {
    if (!item.head.measured() || !item.head.overhead) continue;
    const Terms present = judge::terms_for(rules, item.info);
    if (present.limits.overhead && !present.overhead_elsewhere) continue;

    const double overhead = tight_overhead(item, present);
    Json& here = tight.emplace_back(rule_for(item));
    here["machines"] = Json::array({formats::encode_machine(item.info.machine)});
    here["overhead"] = overhead;
    here["reason"] = reason;
    if (present.limits.overhead) continue;

    Json& everywhere = wide.emplace_back(rule_for(item));
    everywhere["overhead"] = widening * overhead;
    if (!present.limits.counts.contains("allocations") &&
        item.head.counts.contains("allocations") && !item.head.counts_vary) {
      everywhere["allocations"] = item.head.counts.at("allocations");
    }
    everywhere["reason"] = reason;
  }
  if (tight.empty()) return {};

  // The last rule wins, so a wide one must come before those that are for certain classes.
  const auto for_classes = [](const Rule& rule) { return !rule.machines.empty(); };
  const auto place = std::ranges::find_if(rules, for_classes) - rules.begin();
  std::vector<Json> written = rules_as_written(file);
  written.insert(written.begin() + place, wide.begin(), wide.end());
  written.insert(written.end(), tight.begin(), tight.end());
  return {formats::dump_with_list({{"format", formats::format_version}}, "rules", written),
          wide.size() + tight.size()};
}

}  // namespace tare::workflows
