#include "judge/adoption.hpp"

#include <algorithm>
#include <cmath>

#include "formats/case_json.hpp"
#include "judge/verdict.hpp"

namespace tare::judge {
namespace {

using results::Json;

/// A wide budget over the tight one. Another CPU or compiler seldom doubles an overhead.
constexpr double widening = 2;

/// Leaves room for the variant's noise. It never loosens a budget that already gates here, and is
/// otherwise no tighter than that of every other class.
double tight_overhead(const Case& item, const Terms& present) {
  const double top = item.overhead.value().high * (1 + default_threshold(item));
  return std::min(std::max(std::ceil(top * 100) / 100, present.overhead_elsewhere.value_or(0)),
                  present.limits.overhead.value_or(INFINITY));
}

Json rule_for(const Case& item) {
  return {{"suite", item.suite}, {"pattern", Pattern::exactly(item.name)}};
}

std::vector<Json> rules_as_written(const std::filesystem::path& file) {
  if (!std::filesystem::exists(file)) return {};
  try {
    return results::read_json(file, results::Comments::refused)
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
  const auto rules = std::filesystem::exists(file) ? read_budgets(file) : std::vector<Rule>();
  std::vector<Json> wide;
  std::vector<Json> tight;
  for (const Case& item : cases) {
    if (item.outcome != Outcome::measured || !item.overhead) continue;
    const Terms present = terms_for(rules, item);
    if (present.limits.overhead && !present.overhead_elsewhere) continue;

    const double overhead = tight_overhead(item, present);
    Json& here = tight.emplace_back(rule_for(item));
    here["machines"] = Json::array({results::encode_machine(item.machine)});
    here["overhead"] = overhead;
    here["reason"] = reason;
    if (present.limits.overhead) continue;

    Json& everywhere = wide.emplace_back(rule_for(item));
    everywhere["overhead"] = widening * overhead;
    if (!present.limits.allocations && item.allocations && item.allocations->steady) {
      everywhere["allocations"] = item.allocations->count;
    }
    everywhere["reason"] = reason;
  }
  if (tight.empty()) return {};

  // The last rule wins, so a wide one must come before those that are for certain classes.
  const auto for_classes = [](const Rule& rule) { return !rule.machines.empty(); };
  const auto place = std::find_if(rules.begin(), rules.end(), for_classes) - rules.begin();
  std::vector<Json> written = rules_as_written(file);
  written.insert(written.begin() + place, wide.begin(), wide.end());
  written.insert(written.end(), tight.begin(), tight.end());
  return {results::dump_with_list({{"format", budgets_format}}, "rules", written),
          wide.size() + tight.size()};
}

}  // namespace tare::judge
