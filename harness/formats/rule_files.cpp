#include "formats/rule_files.hpp"

#include <sstream>

#include "formats/case_json.hpp"

namespace tare::formats {
namespace {

/// Reads a text field with `parse`, whose errors then name the rule.
template <class Parse>
auto parsed(const Fields& fields, const char* key, const Parse& parse) {
  const std::string text = fields.text(key);
  try {
    return parse(text);
  } catch (const InputError& error) {
    fields.refuse(error.what());
  }
}

/// Checks an entry's keys, which may be `keys` and the counted metrics, and says which cases it is
/// about.
Scope read_scope(const Fields& fields, std::vector<std::string> keys) {
  for (const CountedMetric& count : counted_metrics()) {
    if (count.role == CountedMetric::gated) keys.push_back(count.metric.name);
  }
  fields.require_known(keys);
  Scope scope;
  if (fields.has("suite")) scope.suite = fields.text("suite");
  const auto compile = [](const std::string& text) { return Pattern(text); };
  if (fields.has("pattern")) scope.pattern = parsed(fields, "pattern", compile);
  return scope;
}

std::vector<MachineClass> read_machines(const Fields& rule) {
  constexpr const char* example = R"(, as in "machines": [{"compiler": "gcc 12"}])";
  const Json& list = rule.json().at("machines");
  if (!list.is_array() || list.empty()) {
    rule.refuse(fmt::format(R"("machines" must be a list of one or more classes{})", example));
  }
  std::vector<MachineClass> machines;
  for (const Fields& entry : rule.objects("machines")) {
    entry.require_known({"cpu", "gpu", "compiler", "flags"});
    const MachineClass& machine = machines.emplace_back(read_machine(entry));
    for (const auto& [name, member] : machine_fields) {
      if (entry.has(name) && (machine.*member).empty()) {
        entry.refuse(fmt::format(R"("{}" is empty; leave it out to match any)", name));
      }
    }
    if (machine == MachineClass{}) entry.refuse(fmt::format("this names no class{}", example));
  }
  return machines;
}

Rule read_rule(const Fields& fields) {
  std::vector<std::string> keys = {"suite",     "pattern",          "starred",     "machines",
                                   "threshold", "paired_threshold", "provisional", "reason",
                                   "overhead",  "reference"};
  for (const CountedMetric& count : counted_metrics()) {
    if (count.of_memory) keys.push_back(count.threshold_key());
  }
  Rule rule;
  rule.scope = read_scope(fields, keys);
  for (const auto& entry : fields.json().items()) rule.named.insert(entry.key());
  if (fields.has("starred")) rule.starred = fields.flag("starred");
  rule.reference = fields.text_or("reference", "");
  if (fields.has("machines")) rule.machines = read_machines(fields);

  const auto percentage = [&](const char* key) {
    return fields.has(key) ? std::optional(parsed(fields, key, parse_percentage)) : std::nullopt;
  };
  rule.terms = {{fields.optional_number("overhead"), read_limits(fields)},
                percentage("threshold"),
                percentage("paired_threshold"),
                fields.flag("provisional"),
                {}};
  for (const CountedMetric& count : counted_metrics()) {
    if (const auto threshold = percentage(count.threshold_key().c_str()))
      rule.terms.memory_thresholds[count.metric.name] = *threshold;
  }
  if (rule.terms.limits.overhead == 0.0)
    fields.refuse(R"("overhead" is a ratio above 0, such as 1.05)");
  return rule;
}

Acceptance read_acceptance(const Fields& fields) {
  Acceptance entry{read_scope(fields, {"suite", "pattern", "ratio", "removed", "reason"}),
                   fields.optional_number("ratio"), read_limits(fields), fields.flag("removed"),
                   fields.text("reason")};
  if (entry.ratio ? *entry.ratio < 1 : !entry.removed && entry.limits.empty()) {
    fields.refuse(R"(expected the largest "ratio" that is accepted, such as 1.3, the most )"
                  R"("allocations", or "removed": true)");
  }
  entry.id = checksum(
      nlohmann::json::array({fields.text_or("suite", ""), fields.text("pattern"),
                             entry.ratio.value_or(0), entry.limits, entry.removed, entry.reason})
          .dump());
  return entry;
}

Rename read_rename(const Fields& fields) {
  fields.require_known({"from", "to", "suite", "reason"});
  Rename entry{fields.text("from"), fields.text("to")};
  if (fields.has("suite")) entry.suite = fields.text("suite");
  for (std::string* name : {&entry.from, &entry.to}) {
    name->erase(name->find_last_not_of("/ ") + 1);
    name->erase(0, name->find_first_not_of(' '));
  }
  if (entry.from.empty() || entry.to.empty() || entry.from == entry.to)
    fields.refuse(R"("from" and "to" must be two different names)");
  return entry;
}

template <class Entry>
std::vector<Entry> read_list(const std::filesystem::path& file, const char* key,
                             Entry (*read)(const Fields&)) {
  const Json json = read_json(file);
  const Fields fields(json, file.string());
  fields.require_format();
  fields.require_known({"$schema", "format", key});
  std::vector<Entry> entries;
  for (const Fields& entry : fields.objects(key)) entries.push_back(read(entry));
  return entries;
}

}  // namespace

std::vector<Rule> read_budgets(const std::filesystem::path& file) {
  return read_list(file, "rules", read_rule);
}

std::vector<Acceptance> read_accepted(const std::filesystem::path& file) {
  return read_list(file, "accepted", read_acceptance);
}

Renames read_renames(const std::filesystem::path& file) {
  return {read_list(file, "renamed", read_rename)};
}

std::string reference_to_json(const Rule& rule) {
  return fmt::format(R"({{"suite": {}, "pattern": {}, "reference": {}}})",
                     dump(rule.scope.suite.value()), dump(rule.scope.pattern.text()),
                     dump(rule.reference));
}

std::string to_json(const Rename& entry) {
  return fmt::format(R"({{"from": {}, "to": {}}})", dump(entry.from), dump(entry.to));
}

double parse_percentage(const std::string& text) {
  std::istringstream stream(text);
  double percent = 0;
  std::string sign;
  std::string rest;
  if (!(stream >> percent >> sign) || sign != "%" || stream >> rest || percent <= 0) {
    throw InputError("a threshold is a percentage above 0 with its sign, such as 3%, not '" + text +
                     "'");
  }
  return percent / 100;
}

}  // namespace tare::formats
