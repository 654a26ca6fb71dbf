// Whether a case keeps its budget.
#include "judge/partial_verdicts.hpp"

namespace tare::judge {
namespace {

PartialVerdict base_is_over(const std::string& limit) {
  return {Verdict::unchanged, note(NoteCode::base_over_budget, limit)};
}

BudgetStatus judge_overhead(const Case& item, double limit, std::size_t tests,
                            PartialVerdicts& parts) {
  const auto overhead = weigh_overhead(item.head, tests);
  if (!overhead || overhead->ordinary.high <= limit) return BudgetStatus::within;
  PartialVerdicts own;
  const bool over = is_above(*overhead, limit, own);
  const std::vector<double>& on_device = item.head.overhead_samples;
  const bool by_host = !on_device.empty() && overhead->shown.value > statistics::median(on_device);
  const Note what = note(by_host ? NoteCode::host_over_budget : NoteCode::overhead_over_budget,
                         spelled(overhead->shown), limit);

  const auto in_base = item.base ? weigh_overhead(*item.base, tests) : std::nullopt;
  if (in_base && in_base->ordinary.low > 0 && in_base->ordinary.value > limit) {
    own = {base_is_over("overhead")};
  } else if (over && (!item.base || (in_base && in_base->ordinary.high <= limit))) {
    own.push_back({.verdict = Verdict::over_budget, .note = what, .is_by_timing = true});
  } else {
    // Measuring stops once a case has regressed, so the base's overhead may never be settled.
    const bool has_regressed = std::ranges::any_of(
        parts, [](const PartialVerdict& part) { return part.verdict == Verdict::regressed; });
    const char* const doubt = over && !has_regressed ? "; the base may be over it too" : "";
    const double ratio = overhead->shown.value;
    std::optional<Note> warning;
    if (!item.base && ratio >= std::max(plain_ratio, limit))
      warning = note(NoteCode::unconfirmed, ratio, "slower than its reference");
    own.push_back(undecided(note(NoteCode::budget_undecided, what.message + doubt),
                            ratio > limit ? Contrasts::base_overhead : Contrasts::overhead,
                            ratio > limit, warning));
  }
  parts.insert(parts.end(), own.begin(), own.end());
  return over ? BudgetStatus::over : BudgetStatus::undecided;
}

}  // namespace

BudgetStatus judge_budget(const Case& item, const Limits& limits, std::size_t tests,
                          PartialVerdicts& parts) {
  BudgetStatus status = BudgetStatus::within;
  for (const CountedMetric& count : counted_metrics()) {
    const std::string& name = count.metric.name;
    const auto is_over = [&](const Observation& seen) {
      return seen.counts.contains(name) &&
             count.is_worse(seen.counts.at(name), limits.counts.at(name));
    };
    if (!limits.counts.contains(name) || !is_over(item.head)) continue;
    status = BudgetStatus::over;
    const Note what =
        note(count.over_budget, count.describe(item.head.counts), limits.counts.at(name));
    parts.push_back(item.base && is_over(*item.base) ? base_is_over(name)
                                                     : PartialVerdict{Verdict::over_budget, what});
  }
  if (!limits.overhead) return status;
  return std::max(status, judge_overhead(item, *limits.overhead, tests, parts));
}

}  // namespace tare::judge
