#pragma once

#include <string>
#include <utility>
#include <vector>

#include "judge/budgets.hpp"

namespace tare::judge {

/// One thing that speaks for a verdict. A case gets the first verdict that any finding supports.
struct Finding {
  Verdict verdict;
  Note note;
};

using Findings = std::vector<Finding>;

/// Judges what needs no statistics: allocations, and the compiler's figures for a kernel.
void judge_counts(const Case& item, const Limits& limits, Findings& findings);
void compare_counts(const Case& item, const Case& base, double threshold, Findings& findings);

}  // namespace tare::judge
