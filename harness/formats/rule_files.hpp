// Reads the two files that people type: budgets.json and accepted.json. Each reader throws
// InputError, also for a key that it does not know: a mistyped limit must not pass as none.
#pragma once

#include "model/rules.hpp"

namespace tare::formats {

std::vector<Rule> read_budgets(const std::filesystem::path& file);
std::vector<Acceptance> read_accepted(const std::filesystem::path& file);

/// Reads "3%" as 0.03.
double parse_percentage(const std::string& text);

}  // namespace tare::formats
