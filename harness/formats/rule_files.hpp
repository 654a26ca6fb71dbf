// Reads the files that people type: budgets.json, accepted.json and renamed.json. Each reader
// throws InputError, also for a key that it does not know: a mistyped limit must not pass as none.
#pragma once

#include "model/renames.hpp"
#include "model/rules.hpp"

namespace tare::formats {

std::vector<Rule> read_budgets(const std::filesystem::path& file);
std::vector<Acceptance> read_accepted(const std::filesystem::path& file);
Renames read_renames(const std::filesystem::path& file);

/// As it would stand in that file.
std::string to_json(const Rename& entry);

/// Reads "3%" as 0.03.
double parse_percentage(const std::string& text);

/// A rule that only names references in one suite, on one line.
std::string reference_to_json(const Rule& rule);

}  // namespace tare::formats
