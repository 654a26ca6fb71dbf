#include "judge/budgets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>

#include "formats/fields.hpp"

namespace tare::judge {
namespace {

using results::Fields;
using results::Json;

std::vector<Machine> read_machines(const Fields& rule) {
  constexpr const char* example = R"(, as in "machines": [{"compiler": "gcc 12"}])";
  std::vector<std::string> known;
  known.reserve(machine_fields.size());
  for (const MachineField& field : machine_fields) known.emplace_back(field.name);

  const Json& list = rule.json().at("machines");
  if (!list.is_array() || list.empty()) {
    rule.refuse(fmt::format(R"("machines" must be a list of one or more classes{})", example));
  }
  std::vector<Machine> machines;
  for (const Fields& entry : rule.objects("machines")) {
    entry.require_known(known);
    Machine& machine = machines.emplace_back();
    for (const auto& [name, member] : machine_fields) {
      machine.*member = entry.text_or(name, "");
      if (entry.has(name) && (machine.*member).empty()) {
        entry.refuse(fmt::format(R"("{}" is empty; leave it out to match any)", name));
      }
    }
    if (machine == Machine{}) entry.refuse(fmt::format("this names no class{}", example));
  }
  return machines;
}

Rule read_rule(const Fields& fields) {
  std::vector<std::string> known = {"suite",     "pattern",          "starred",     "machines",
                                    "threshold", "paired_threshold", "provisional", "reason"};
  Rule rule;
  for (const auto& [name, member] : limit_fields) {
    known.emplace_back(name);
    rule.terms.limits.*member = fields.optional_number(name);
  }
  fields.require_known(known);
  for (const auto& entry : fields.json().items()) rule.named.insert(entry.key());
  if (rule.terms.limits.overhead == 0.0) {
    fields.refuse("\"overhead\" is a ratio above 0, such as 1.05");
  }
  if (fields.has("suite")) rule.suite = fields.text("suite");
  if (fields.has("starred")) rule.starred = fields.flag("starred");
  if (fields.has("machines")) rule.machines = read_machines(fields);
  rule.terms.provisional = fields.flag("provisional");

  const std::string pattern = fields.text_or("pattern", "");
  const std::string threshold = fields.text_or("threshold", "");
  const std::string paired = fields.text_or("paired_threshold", "");
  try {
    rule.pattern = Pattern(pattern);
    if (fields.has("threshold")) rule.terms.threshold = parse_percentage(threshold);
    if (fields.has("paired_threshold")) rule.terms.paired_threshold = parse_percentage(paired);
  } catch (const InputError& error) {
    fields.refuse(error.what());
  }
  return rule;
}

bool covers(const Rule& rule, const Case& item) {
  return rule.suite.value_or(item.suite) == item.suite &&
         rule.starred.value_or(item.starred) == item.starred && rule.pattern.matches(item.name);
}

bool gates_on(const Rule& rule, const Machine& machine) {
  const auto includes_it = [&](const Machine& named) {
    return std::all_of(machine_fields.begin(), machine_fields.end(), [&](const auto& field) {
      return (named.*field.member).empty() || named.*field.member == machine.*field.member;
    });
  };
  return rule.machines.empty() ||
         std::any_of(rule.machines.begin(), rule.machines.end(), includes_it);
}

/// `rules` are those that cover a case, in the order of their file.
std::optional<double> overhead_elsewhere(const std::vector<const Rule*>& rules,
                                         const Machine& here) {
  std::map<Machine, std::optional<double>> by_class;
  for (std::size_t k = rules.size(); k-- != 0;) {
    const Rule& rule = *rules[k];
    if (!rule.named.contains("overhead")) continue;
    if (rule.machines.empty()) break;  // It overrides every earlier rule, on every class.
    if (gates_on(rule, here)) return std::nullopt;
    for (const Machine& other : rule.machines) by_class.emplace(other, rule.terms.limits.overhead);
  }
  std::optional<double> lowest;
  for (const auto& [other, limit] : by_class) {
    if (limit && (!lowest || *limit < *lowest)) lowest = limit;
  }
  return lowest;
}

}  // namespace

Terms terms_for(const std::vector<Rule>& rules, const Case& item) {
  Terms terms;
  std::vector<const Rule*> covering;
  for (const Rule& rule : rules) {
    if (!covers(rule, item)) continue;
    covering.push_back(&rule);
    if (!gates_on(rule, item.machine)) continue;
    for (const auto& [name, member] : limit_fields) {
      if (rule.named.contains(name)) terms.limits.*member = rule.terms.limits.*member;
    }
    if (rule.named.contains("threshold")) {
      terms.threshold = terms.paired_threshold = rule.terms.threshold;
    }
    if (rule.named.contains("paired_threshold"))
      terms.paired_threshold = rule.terms.paired_threshold;
    if (rule.named.contains("overhead") || rule.named.contains("provisional")) {
      terms.provisional = rule.terms.provisional;
    }
  }
  // Only the limits on what this kind of case measures.
  if (item.reference || item.kernel) {
    terms.limits.overhead.reset();
  } else {
    terms.overhead_elsewhere = overhead_elsewhere(covering, item.machine);
  }
  if (item.kernel) {
    terms.limits.allocations.reset();
  } else {
    for (const KernelField& field : kernel_fields) (terms.limits.*field.limit).reset();
  }
  return terms;
}

std::vector<Rule> read_budgets(const std::filesystem::path& file) {
  const Json json = results::read_json(file);
  const Fields fields(json, file.string());
  fields.require_format(budgets_format);
  fields.require_known({"$schema", "format", "rules"});
  std::vector<Rule> rules;
  for (const Fields& entry : fields.objects("rules")) rules.push_back(read_rule(entry));
  return rules;
}

void note_misspelt_suites(const std::vector<Rule>& rules, Run& run) {
  const auto letters = [](const std::string& name) {
    std::string kept;
    for (const unsigned char letter : name)
      kept.append(std::isalnum(letter) != 0 ? 1 : 0, static_cast<char>(std::tolower(letter)));
    return kept;
  };
  std::set<std::string> suites;
  for (const Case& item : run.cases) suites.insert(item.suite);
  for (const Rule& rule : rules) {
    for (const std::string& suite : suites) {
      if (!rule.suite || suites.contains(*rule.suite) || letters(*rule.suite) != letters(suite))
        continue;
      run.note_once(
          {"idle-rule", fmt::format("The budgets for '{}' do not apply to the suite '{}'.",
                                    *rule.suite, suite)});
    }
  }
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

}  // namespace tare::judge
