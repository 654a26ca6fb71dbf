#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/pattern.hpp"

namespace tare::judge {

inline constexpr int budgets_format = 1;

/// What budgets.json says about one case.
struct Terms {
  Limits limits;
  std::optional<double> threshold;  ///< 0.1 for 10%.
  std::optional<double> paired_threshold;
  bool provisional = false;
  /// Set if other machine classes have an overhead budget of their own for the case, and this class
  /// has none: the lowest of theirs. It gates nothing here.
  std::optional<double> overhead_elsewhere;
};

struct Rule {
  std::optional<std::string> suite;
  Pattern pattern;
  std::optional<bool> starred;
  /// The classes on which it gates, or none for all. A field that is empty stands for any value.
  std::vector<Machine> machines;
  Terms terms;
  std::set<std::string> named;  ///< The terms that it sets, or lifts with null.
};

/// For each term, the last rule that matches the case and its machine class, and names the term,
/// wins.
Terms terms_for(const std::vector<Rule>& rules, const Case& item);

/// Throws InputError, also for a key that it does not know: a mistyped limit must not pass as none.
std::vector<Rule> read_budgets(const std::filesystem::path& file);

/// Notes each rule whose suite is one of the run's but for capitals, spaces or punctuation.
void note_misspelt_suites(const std::vector<Rule>& rules, Run& run);

/// Reads "3%" as 0.03. Throws InputError.
double parse_percentage(const std::string& text);

}  // namespace tare::judge
