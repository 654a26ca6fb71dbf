#include "workflows/adoption.hpp"

#include "formats/case_json.hpp"
#include "formats/rule_files.hpp"
#include "judge/evidence.hpp"

namespace tare::workflows {
namespace {

using formats::Json;

/// A wide budget over the tight one. Another CPU or compiler seldom doubles an overhead.
constexpr double widening = 2;

/// The least room for a starred variant that is not the reference's loop, and the most for any.
constexpr double least_drift = 0.3;
constexpr double most_room = 1;

/// By how much the overhead may differ in another run. A variant that costs more or less than its
/// reference is another loop, whatever its star promises, and such a ratio moves with the load.
double room_for(const Case& item) {
  const double usual = judge::threshold_for(item.info, Basis::overhead, {});
  const Estimate& overhead = item.head.overhead.value();
  const bool same_loop = overhead.high <= 1 + usual / 2 && overhead.low >= 1 - usual / 2;
  // Today's interval and a later run's are set against each other, so the spread counts twice.
  std::vector<double> samples = item.head.overhead_samples;
  std::ranges::sort(samples);
  const std::size_t strays = samples.size() / 10;
  const double spread =
      samples.empty() ? 1 : samples[samples.size() - 1 - strays] / samples[strays];
  const double room = std::max({usual, same_loop ? 0 : least_drift, spread * spread - 1});
  return std::min(std::ceil(room * 20 - 1e-9) / 20, most_room);
}

/// It never loosens a budget that already gates here, and is otherwise no tighter than that of
/// every other class.
double tight_overhead(const Case& item, const Terms& present) {
  const double top =
      rounded(judge::weigh_overhead(item.head, 1).value().shown).high * (1 + room_for(item));
  return std::min(std::max(std::ceil(top * 100) / 100, present.overhead_elsewhere.value_or(0)),
                  present.limits.overhead.value_or(INFINITY));
}

/// A baseline's threshold needs the same room as the budget. Paired builds keep theirs.
void add_threshold(Json& rule, const Case& item, const std::vector<Rule>& rules) {
  const judge::Policy present{.rules = rules};
  if (judge::terms_for(rules, item.info).threshold ||
      room_for(item) <= judge::threshold_for(item.info, Basis::overhead, present))
    return;
  const auto percent = [](double fraction) { return fmt::format("{:g}%", fraction * 100); };
  rule["threshold"] = percent(room_for(item));
  rule["paired_threshold"] = percent(judge::threshold_for(item.info, Basis::paired, present));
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
    add_threshold(here, item, rules);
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
