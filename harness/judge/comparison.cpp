#include "judge/comparison.hpp"

#include <fmt/format.h>

namespace tare::judge {
namespace {

void judge_ratio(Case& item, const Evidence& change, Basis basis, double threshold, double allowed,
                 Findings& findings) {
  const double worse = std::max(1 + threshold, allowed);
  const double better = 1 / (1 + threshold);
  item.change = {tidy(change.shown), basis, allowed > 1 + threshold ? allowed - 1 : threshold};
  if (change.ordinary.high <= worse && change.ordinary.low >= better) return;

  const char* const subject = basis == Basis::paired ? "time"
                              : basis == Basis::time ? "cost"
                                                     : "overhead";
  const std::string what =
      fmt::format("its {} is {} times the base's; the threshold is {:g}%", subject,
                  spelled(change.shown), item.change->threshold * 100);
  if (convicts(change, worse, findings)) {
    findings.push_back({Verdict::regressed, {"slower", what}});
  } else if (std::max(change.strict.high, change.quiet) < better) {
    findings.push_back({Verdict::improved, {"faster", what}});
  } else {
    findings.push_back({Verdict::inconclusive, {"change-undecided", what}});
  }
}

}  // namespace

void judge_against_base(Case& item, const std::optional<Evidence>& change, Basis basis,
                        double threshold, const Policy& policy, Findings& findings) {
  Findings counts;
  compare_counts(item, item.base.value(), "base", threshold, counts);
  const Acceptance* const accepted = accepted_slowdown(policy.accepted, item);
  const std::size_t before = findings.size();
  if (change) {
    judge_ratio(item, *change, basis, threshold, accepted != nullptr ? *accepted->ratio : 1,
                findings);
  }
  if (accepted != nullptr) {
    const bool within = findings.size() == before;
    bool used = within && change && change->shown.value > 1 + threshold;
    for (Finding& finding : counts) {
      if (finding.verdict != Verdict::regressed) continue;
      finding.verdict = Verdict::unchanged;
      used = true;
    }
    if (used) {
      findings.push_back({Verdict::unchanged,
                          {"accepted", fmt::format("accepted up to {:g} times: {}",
                                                   *accepted->ratio, accepted->reason)}});
    }
  }
  findings.insert(findings.begin(), counts.begin(), counts.end());
  // An accepted slowdown may take its instructions with it.
  if (accepted == nullptr) compare_instructions(item, *item.base, findings);
}

void judge_budget_against_base(Case& item, const std::optional<Evidence>& overhead,
                               const std::optional<Evidence>& base_overhead, const Policy& policy,
                               Findings& findings) {
  const Terms terms = terms_for(policy.rules, item);
  if (terms.limits == Limits{}) return;
  Findings own = budget_findings(item, overhead, terms.limits);
  item.budget = {terms.limits, status_of(own), terms.provisional};
  if (own.empty()) return;

  if (item.base) {
    Findings theirs;
    judge_counts(*item.base, terms.limits, theirs);
    const auto& limit = terms.limits.overhead;
    if (!theirs.empty() || (limit && base_overhead && base_overhead->ordinary.low > 0 &&
                            base_overhead->ordinary.value > *limit)) {
      return findings.push_back(
          {Verdict::unchanged, {"base-over-budget", "the base is over the budget too"}});
    }
    const bool base_kept_it = base_overhead && limit && base_overhead->ordinary.high <= *limit;
    for (Finding& finding : own) {
      if (finding.note.code != "overhead-over-budget" || base_kept_it) continue;
      finding = {Verdict::inconclusive,
                 {"budget-undecided", finding.note.message + "; the base may be over it too"}};
    }
  }
  findings.insert(findings.end(), own.begin(), own.end());
}

void judge_unmeasured_head(Case& item, const Policy& policy) {
  conclude_unmeasured(item, terms_for(policy.rules, item));
  const bool lost = item.base && item.outcome == Outcome::skipped && !item.has_note("interrupted");
  item.base.reset();
  if (!lost) return;
  const Acceptance* const accepted = accepted_removal(policy.accepted, item);
  item.notes.push_back(accepted != nullptr ? Note{"accepted", "accepted: " + accepted->reason}
                                           : Note{"no-longer-measured", "the base has it"});
}

Case judged_missing(const Case& gone, const std::string& suite, const Policy& policy) {
  Case item = as_missing(gone, suite, gone.machine);
  if (const Acceptance* const accepted = accepted_removal(policy.accepted, item)) {
    item.verdict = Verdict::skipped;
    item.outcome = Outcome::skipped;
    item.notes = {{"accepted", "its removal is accepted: " + accepted->reason}};
  }
  return item;
}

}  // namespace tare::judge
