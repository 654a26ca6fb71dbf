#include "judge/comparison.hpp"
#include "statistics/two_samples.hpp"

namespace tare::judge {
namespace {

/// Fills in the intervals of one side, and returns the evidence on its overhead.
std::optional<Evidence> summarise(Measurements& side, std::size_t suspects) {
  if (side.time_samples.empty()) return std::nullopt;
  side.time = tidy(weigh(side.time_samples, {}, suspects).shown);
  if (side.overhead_samples.empty()) return std::nullopt;
  const Evidence overhead = weigh(side.time_samples, side.overhead_samples, suspects);
  side.overhead = tidy(overhead.shown);
  return overhead;
}

/// An interval that holds at every look is about half as wide again as one for a single look. So a
/// case that time ran out on gets one of those too. It can clear the case, and never convict it.
void clear_at_last_look(Evidence& change, const std::vector<double>& ratios, double limit) {
  const auto within = [&](const Estimate& ratio) {
    return 1 / limit <= ratio.low && ratio.high <= limit;
  };
  if (ratios.size() < 2 * measure::usual_launches || within(change.ordinary)) return;
  const Estimate once = statistics::signed_rank_estimate(ratios, interval_error);
  if (within(once)) change.ordinary = change.shown = once;
}

}  // namespace

double paired_threshold_for(const Case& item, const Policy& policy) {
  return policy.threshold.value_or(
      terms_for(policy.rules, item)
          .paired_threshold.value_or(item.kernel ? default_threshold(item) : paired_threshold));
}

std::size_t paired_tests(const Case& item, const Policy& policy) {
  if (item.outcome != Outcome::measured || item.kernel) return 0;
  return (item.base ? 1 : 0) + (terms_for(policy.rules, item).limits.overhead ? 1 : 0);
}

Case judged_paired(Case item, const Policy& policy, Look look) {
  if (item.outcome != Outcome::measured) {
    judge_unmeasured_head(item, policy);
    return item;
  }
  const std::optional<Evidence> overhead = summarise(item, policy.suspects);
  std::optional<Evidence> base_overhead;
  Findings findings;
  if (item.base) {
    base_overhead = summarise(*item.base, policy.suspects);
    const double threshold = paired_threshold_for(item, policy);
    std::optional<Evidence> change;
    if (!item.change_samples.empty()) {
      change = weigh(item.time_samples, item.change_samples, policy.suspects);
      if (look == Look::last) clear_at_last_look(*change, item.change_samples, 1 + threshold);
    }
    judge_against_base(item, change, Basis::paired, threshold, policy, findings);
  } else {
    findings.push_back({Verdict::fresh, {}});
  }
  judge_budget_against_base(item, overhead, base_overhead, policy, findings);
  conclude(item, findings);
  if (!item.kernel && item.time_samples.size() < measure::usual_launches) {
    item.notes.push_back(too_few_launches(item.time_samples.size()));
  }
  return item;
}

bool leans_to_alarm(const Case& item, const Policy& policy) {
  const auto past = [](const std::vector<double>& samples, std::optional<double> limit) {
    return limit && !samples.empty() && statistics::median(samples) > *limit;
  };
  return past(item.change_samples, 1 + paired_threshold_for(item, policy)) ||
         past(item.overhead_samples, terms_for(policy.rules, item).limits.overhead);
}

measure::Need paired_need(const Case& item, const Policy& policy) {
  using measure::Need;
  if (item.time_samples.size() < measure::usual_launches) return Need::overhead;
  const Case result = judged_paired(item, policy, Look::interim);
  if (result.verdict == Verdict::regressed) return Need::nothing;
  if (result.has_note("budget-undecided")) {
    return result.overhead->value > result.budget->limits.overhead ? Need::base_overhead
                                                                   : Need::overhead;
  }
  return result.has_note("change-undecided") ? Need::change : Need::nothing;
}

}  // namespace tare::judge
