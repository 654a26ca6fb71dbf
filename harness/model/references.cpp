#include "model/references.hpp"

#include <ranges>

namespace tare {
namespace {

std::string escaped(const std::string& text) {
  const std::string whole = Pattern::exactly(text);
  return whole.substr(1, whole.size() - 2);
}

/// Two guesses from one raw case: the others have the same arguments, or only the same numbers.
std::vector<std::pair<std::string, std::string>> guesses_from(const std::string& name) {
  static const Pattern raw_word(
      R"(^(?<before>(.*?[_/ ])?)(?<word>[Rr]aw|RAW|[Nn]ative|[Pp]lain|[Pp]tr|[Pp]ointer|)"
      R"([Hh]andwritten|[Bb]aseline)(?<after>([_ <][^/]*)?)(?<rest>/.*)?$)");
  const auto parts = raw_word.groups_in(name, {"before", "word", "after", "rest"});
  if (parts[1].empty() || name.find_first_of("$\\") != std::string::npos) return {};
  std::string pattern = "^" + escaped(parts[0]) + "[^_/ <]+" + escaped(parts[2]);
  std::string reference = parts[0] + parts[1] + parts[2];
  std::vector guesses = {std::pair(pattern + "(?=/|$)", reference)};
  int numbers = 0;
  for (std::size_t k = 0; k != parts[3].size(); ++k) {
    const auto is_digit = [&](std::size_t at) { return std::isdigit(parts[3][at] & 0xff) != 0; };
    if (!is_digit(k)) {
      reference += parts[3][k];
    } else if (!is_digit(k - 1)) {
      pattern += numbers == 0 ? R"(/\D*(\d+))" : R"(\D+(\d+))";
      reference += fmt::format("${}", ++numbers);
    }
  }
  if (numbers != 0) guesses.emplace_back(pattern + R"(\D*$)", reference);
  return guesses;
}

}  // namespace

std::string reference_for(const std::vector<Rule>& rules, const CaseInfo& info) {
  for (const Rule& rule : rules | std::views::reverse) {
    if (!rule.named.contains("reference") || !rule.scope.covers(info)) continue;
    const std::string name = rule.scope.pattern.replaced(info.name, rule.reference);
    return rule.reference.empty() || name == info.name ? "" : name;
  }
  return "";
}

std::vector<Rule> likely_references(const std::set<std::string>& names) {
  constexpr std::size_t most_tries = 50;
  constexpr std::size_t longest_name = 300;
  std::vector<Rule> rules;
  std::set<std::string> tried;
  for (const std::string& raw : names) {
    if (raw.size() > longest_name || tried.size() >= most_tries) continue;
    for (const auto& [pattern, reference] : guesses_from(raw)) {
      if (!tried.insert(pattern).second) break;
      const Rule rule{
          .scope = {{}, Pattern(pattern)}, .reference = reference, .named = {"reference"}};
      const std::vector<Rule> alone = {rule};
      std::set<std::string> needed;
      for (const std::string& name : names) needed.insert(reference_for(alone, {"", name}));
      needed.erase("");
      if (needed.empty() || !std::ranges::includes(names, needed)) continue;
      rules.push_back(rule);
      break;
    }
  }
  return rules;
}

}  // namespace tare
