#include "judge/budgets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "results/fields.hpp"

namespace tare::judge {
namespace {

using results::Fields;
using results::Json;

constexpr int format_version = 1;

Rule read_rule(const Fields& fields) {
  std::vector<std::string> known = {
      "suite", "pattern", "starred", "threshold", "paired_threshold", "provisional", "reason"};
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
  rule.terms.provisional = fields.flag("provisional");

  const std::string pattern = fields.text_or("pattern", "");
  const std::string threshold = fields.text_or("threshold", "");
  const std::string paired = fields.text_or("paired_threshold", "");
  try {
    rule.pattern = results::Pattern(pattern);
    if (fields.has("threshold")) rule.terms.threshold = parse_percentage(threshold);
    if (fields.has("paired_threshold")) rule.terms.paired_threshold = parse_percentage(paired);
  } catch (const InputError& error) {
    fields.refuse(error.what());
  }
  return rule;
}

}  // namespace

Terms terms_for(const std::vector<Rule>& rules, const Case& item) {
  Terms terms;
  for (const Rule& rule : rules) {
    if (rule.suite.value_or(item.suite) != item.suite ||
        rule.starred.value_or(item.starred) != item.starred || !rule.pattern.matches(item.name)) {
      continue;
    }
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
  if (item.reference || item.kernel) terms.limits.overhead.reset();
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
  fields.require_format(format_version);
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

std::string with_added_rules(const std::filesystem::path& file, const std::vector<Case>& cases,
                             const std::string& reason) {
  std::vector<Json> rules;
  if (std::filesystem::exists(file)) {
    try {
      results::read_json(file, results::Comments::refused).at("rules").get_to(rules);
    } catch (const InputError&) {
      throw InputError(file.string() + R"( has comments, which adding rules would lose; move them)"
                                       R"( into "reason" fields)");
    }
  }
  for (const Case& item : cases) {
    Json& rule = rules.emplace_back(
        Json{{"suite", item.suite}, {"pattern", results::Pattern::exactly(item.name)}});
    for (const auto& [name, member] : limit_fields) {
      if (const auto limit = item.budget.value().limits.*member) rule[name] = *limit;
    }
    rule["reason"] = reason;
  }
  return results::dump_with_list({{"format", format_version}}, "rules", rules);
}

}  // namespace tare::judge
