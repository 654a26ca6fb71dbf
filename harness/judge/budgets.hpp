#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "results/model.hpp"
#include "results/pattern.hpp"

namespace tare::judge {

/// What budgets.json says about one case.
struct Terms {
  Limits limits;
  std::optional<double> threshold;  ///< 0.1 for 10%.
  std::optional<double> paired_threshold;
  bool provisional = false;
};

struct Rule {
  std::optional<std::string> suite;
  results::Pattern pattern;
  std::optional<bool> starred;
  Terms terms;
  std::set<std::string> named;  ///< The terms that it sets, or lifts with null.
};

/// For each term, the last matching rule that names it wins.
Terms terms_for(const std::vector<Rule>& rules, const Case& item);

/// Throws InputError, also for a key that it does not know: a mistyped limit must not pass as none.
std::vector<Rule> read_budgets(const std::filesystem::path& file);

/// Notes each rule whose suite is one of the run's but for capitals, spaces or punctuation.
void note_misspelt_suites(const std::vector<Rule>& rules, Run& run);

/// Reads "3%" as 0.03. Throws InputError.
double parse_percentage(const std::string& text);

/// The contents of `file`, which need not exist, with one more rule for each of `cases`, made from
/// the case's `budget`.
std::string with_added_rules(const std::filesystem::path& file, const std::vector<Case>& cases,
                             const std::string& reason);

}  // namespace tare::judge
