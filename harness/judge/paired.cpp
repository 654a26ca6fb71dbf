#include "judge/comparison.hpp"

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

}  // namespace

double paired_threshold_for(const Case& item, const Policy& policy) {
  return policy.threshold.value_or(
      terms_for(policy.rules, item).paired_threshold.value_or(item.kernel ? default_threshold(item) : paired_threshold));
}

std::size_t paired_tests(const Case& item, const Policy& policy) {
  if (item.outcome != Outcome::measured || item.kernel) return 0;
  return (item.base ? 1 : 0) + (terms_for(policy.rules, item).limits.overhead ? 1 : 0);
}

Case judged_paired(Case item, const Policy& policy) {
  if (item.outcome != Outcome::measured) {
    judge_unmeasured_head(item, policy);
    return item;
  }
  const std::optional<Evidence> overhead = summarise(item, policy.suspects);
  std::optional<Evidence> base_overhead;
  Findings findings;
  if (item.base) {
    base_overhead = summarise(*item.base, policy.suspects);
    std::optional<Evidence> change;
    if (!item.change_samples.empty()) change = weigh(item.time_samples, item.change_samples, policy.suspects);
    judge_against_base(item, change, Basis::paired, paired_threshold_for(item, policy), policy, findings);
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
  const Case result = judged_paired(item, policy);
  if (result.verdict == Verdict::regressed) return Need::nothing;
  if (result.has_note("budget-undecided")) {
    return result.overhead->value > result.budget->limits.overhead ? Need::base_overhead : Need::overhead;
  }
  return result.has_note("change-undecided") ? Need::change : Need::nothing;
}

}  // namespace tare::judge
