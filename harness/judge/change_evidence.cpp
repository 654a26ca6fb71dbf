// The evidence on a change, from each kind of base.
#include "judge/evidence.hpp"
#include "statistics/two_samples.hpp"

namespace tare::judge {
namespace {

Evidence weigh_paired(const Case& item, const Policy& policy) {
  std::vector<double> costs = item.head.time_samples;
  for (double& cost : costs) cost = policy.higher_is_better ? 1 / cost : cost;
  return weigh(costs, item.change_samples, policy.tests);
}

/// A baseline has an interval and no samples, so the far ends of the two are set against each
/// other.
Evidence weigh_against_baseline(const Observation& head, const Estimate& before,
                                std::size_t tests) {
  Evidence change = weigh(head.time_samples, head.overhead_samples, tests);
  for (Estimate* part : {&change.ordinary, &change.strict, &change.shown, &change.quiet}) {
    *part = statistics::quotient(*part, before);
  }
  change.least_width = before.high / before.low;
  return change;
}

/// One stored side's values of the quantity that is compared.
struct Values {
  /// `by_spread` makes the samples up from their spread even where the side has real ones.
  Values(const Observation& seen, Basis basis, bool by_spread)
      : samples(basis == Basis::overhead ? seen.overhead_samples : seen.time_samples),
        stored((basis == Basis::overhead ? seen.overhead : seen.time).value()),
        interval_only(samples.empty() && stored.low < stored.high) {
    if (!samples.empty() && !(by_spread && seen.spread)) return;
    const auto [deviation, count] = seen.spread.value_or(Spread{0, 1});
    samples = statistics::log_normal_scores(stored.value, deviation, count);
  }

  /// A counter may be 0, and a ratio may not.
  void raise_to(double least) {
    for (double& value : samples) value = value == 0 ? least : value;
    for (double* value : {&stored.value, &stored.low, &stored.high})
      *value = *value == 0 ? least : *value;
  }

  std::vector<double> samples;
  Estimate stored;
  bool interval_only;
};

Evidence weigh_stored(Values above, Values below, double limit, const Policy& policy,
                      const CaseInfo& info, Notes& remarks) {
  const double largest = std::max(above.stored.high, below.stored.high);
  for (Values* side : {&above, &below}) side->raise_to(largest == 0 ? 1 : largest / from_zero);
  const auto exactly = [](double value) { return Estimate{value, value, value}; };
  if (above.interval_only || below.interval_only) {
    const Estimate ratio = statistics::quotient(above.stored, below.stored);
    return {ratio, ratio, ratio, exactly(ratio.value)};
  }
  const statistics::SampleRatio samples(above.samples, below.samples);
  const Estimate ratio = samples.estimate(interval_error);
  Evidence change{ratio, samples.estimate(strict_error(policy.tests)), ratio, exactly(ratio.value)};
  const double size = std::max(ratio.value, 1 / ratio.value);
  if (!statistics::enough_for_ranks(above.samples.size(), below.samples.size())) {
    remarks.push_back(
        {NoteCode::few_samples, "too few repetitions for a test; " + more_repetitions(info)});
    const bool settled = policy.threshold || size <= limit || size > plain_ratio;
    change.ordinary = change.strict =
        settled ? exactly(ratio.value) : Estimate{ratio.value, 0, INFINITY};
  } else if (size > std::max(plain_ratio, limit) && samples.middles_apart()) {
    change.strict = exactly(ratio.value);
  }
  return change;
}

}  // namespace

std::optional<Evidence> weigh_change(const Case& item, const Observation& base, const Change& kind,
                                     const Policy& policy, Notes& remarks) {
  const Observation& head = item.head;
  const double limit = 1 + kind.threshold;
  if (policy.against != Against::stored) {
    if (head.time_samples.empty()) return std::nullopt;
    if (policy.against == Against::paired) return weigh_paired(item, policy);
    const auto& before = kind.basis == Basis::time ? base.time : base.overhead;
    return weigh_against_baseline(head, before.value(), policy.tests);
  }
  // Against a wide spread of single calls, a few tight means would make a weak test.
  const auto has_only_spread = [](const Observation& seen) {
    return seen.spread && seen.time_samples.empty();
  };
  const bool by_spread = has_only_spread(head) || has_only_spread(base);
  std::optional<Evidence> change;
  if (head.time && base.time) {
    const bool turned = policy.higher_is_better && kind.basis == Basis::time;
    change = weigh_stored({turned ? base : head, kind.basis, by_spread},
                          {turned ? head : base, kind.basis, by_spread}, limit, policy, item.info,
                          remarks);
  }
  for (const Note& each : base.notes) {
    if (each.code == NoteCode::unusable)
      remarks.push_back({each.code, "in the base, " + each.message});
  }
  if (change && by_spread) remarks.push_back(note(NoteCode::from_aggregates));
  return change;
}

}  // namespace tare::judge
