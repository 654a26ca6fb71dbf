#include "judge/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/run_file.hpp"

namespace tare::judge {

bool convicts(const Evidence& evidence, double limit, Findings& findings) {
  if (evidence.strict.low <= limit) return false;
  if (evidence.quiet > limit) return true;
  findings.push_back({Verdict::inconclusive,
                      {"depends-on-load", "it is within the limit when the machine is quietest"}});
  return false;
}

Findings budget_findings(const Measurements& item, const std::optional<Evidence>& overhead,
                         const Limits& limits) {
  Findings findings;
  judge_counts(item, limits, findings);
  if (!overhead || !limits.overhead || overhead->ordinary.high <= *limits.overhead) return findings;
  const bool over = convicts(*overhead, *limits.overhead, findings);
  findings.push_back({over ? Verdict::over_budget : Verdict::inconclusive,
                      {over ? "overhead-over-budget" : "budget-undecided",
                       fmt::format("takes {} times its reference; the budget is {:g}",
                                   spelled(overhead->shown), *limits.overhead)}});
  return findings;
}

BudgetStatus status_of(const Findings& against_budget) {
  BudgetStatus status = BudgetStatus::within;
  for (const Finding& finding : against_budget) {
    const bool over = finding.verdict == Verdict::over_budget;
    status = std::max(status, over ? BudgetStatus::over : BudgetStatus::undecided);
  }
  return status;
}

void conclude(Case& item, Findings findings) {
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.verdict < b.verdict; });
  item.verdict = findings.empty() ? Verdict::unchanged : findings.front().verdict;
  const std::vector<Note> from_measuring = std::exchange(item.notes, {});
  for (const Finding& finding : findings) {
    if (!finding.note.code.empty() &&
        std::count(item.notes.begin(), item.notes.end(), finding.note) == 0) {
      item.notes.push_back(finding.note);
    }
  }
  item.notes.insert(item.notes.end(), from_measuring.begin(), from_measuring.end());
}

void conclude_unmeasured(Case& item, const Terms& terms) {
  item.verdict = item.outcome == Outcome::failed ? Verdict::failed : Verdict::skipped;
  if (terms.limits != Limits{}) {
    item.budget = {terms.limits, BudgetStatus::undecided, terms.provisional};
  }
  item.bandwidth.reset();
}

Note too_few_launches(std::size_t launches) {
  return {"few-samples", fmt::format("only {} of the {} launches that an interval needs, so the "
                                     "range of the samples stands in (--max-time)",
                                     launches, statistics::fewest_samples(interval_error))};
}

Estimate tidy(const Estimate& estimate) {
  return {results::rounded(estimate.value, 6), results::rounded(estimate.low, 6),
          results::rounded(estimate.high, 6)};
}

std::string amount(double count) {
  return count >= 1000 ? fmt::format("{:.0f}", count)
                       : fmt::format("{:.{}g}", count, count < 1 ? 2 : 4);
}

std::string spelled(const Estimate& estimate) {
  if (estimate.low == estimate.high) return fmt::format("{:.3f}", estimate.value);
  return fmt::format("{:.3f} ({:.3f} to {:.3f})", estimate.value, estimate.low, estimate.high);
}

}  // namespace tare::judge
