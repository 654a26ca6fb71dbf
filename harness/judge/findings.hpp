#pragma once

#include <string>
#include <utility>
#include <vector>

#include "judge/budgets.hpp"
#include "judge/evidence.hpp"

namespace tare::judge {

/// One thing that speaks for a verdict. A case gets the first verdict that any finding supports.
struct Finding {
  Verdict verdict;
  Note note;
};

using Findings = std::vector<Finding>;

/// A rise in the instruction count by more than this gets a note.
inline constexpr double instruction_threshold = 0.01;

/// Judges what needs no statistics: allocations, instructions, and the compiler's figures for a
/// kernel.
void judge_counts(const Measurements& item, const Limits& limits, Findings& findings);
void compare_counts(const Measurements& item, const Measurements& base, const char* base_noun,
                    double threshold, Findings& findings);
Note more_instructions(double now, double before);
void compare_instructions(const Measurements& item, const Measurements& base, Findings& findings);

/// Whether the evidence is above `limit` beyond doubt.
bool convicts(const Evidence& evidence, double limit, Findings& findings);

/// What speaks against the budget. `overhead` is the evidence on that of `item`.
Findings budget_findings(const Measurements& item, const std::optional<Evidence>& overhead,
                         const Limits& limits);
BudgetStatus status_of(const Findings& against_budget);

/// Gives the case its verdict, and puts the findings' notes before its own.
void conclude(Case& item, Findings findings);

/// Gives a case that failed or was skipped its verdict.
void conclude_unmeasured(Case& item, const Terms& terms);

/// The note for a case whose launches are too few for an interval.
Note too_few_launches(std::size_t launches);

/// Without idle digits.
Estimate tidy(const Estimate& estimate);

/// A count, in full and with no more decimals than its size needs.
std::string amount(double count);

/// Such as "1.200 (1.170 to 1.220)".
std::string spelled(const Estimate& estimate);

}  // namespace tare::judge
