// In a program of another framework, a rule of budgets.json may name a case's reference: the
// hand-written case of the same program against which its overhead is taken.
#pragma once

#include "model/rules.hpp"

namespace tare {

/// By the last rule that says so. Empty if it has none, or would be its own.
std::string reference_for(const std::vector<Rule>& rules, const CaseInfo& info);

/// Rules for those of a program's cases that differ from another by a word such as `raw`. Each
/// finds a reference for every case that it matches.
std::vector<Rule> likely_references(const std::set<std::string>& names);

}  // namespace tare
