#include <fmt/format.h>

#include <limits>
#include <map>

#include "judge/comparison.hpp"
#include "statistics/two_samples.hpp"

namespace tare::judge {
namespace {

/// A change this large is decided without a test.
constexpr double obvious_ratio = 1.5;

constexpr Estimate exactly(double value) { return {value, value, value}; }
constexpr Estimate unbounded(double value) {
  return {value, 0, std::numeric_limits<double>::infinity()};
}

/// One side's values of the quantity that is compared.
struct Values {
  std::vector<double> samples;
  Estimate stored;
  bool has_interval;  ///< A baseline keeps its interval and not its samples.
};

Values values_of(const Case& item, Basis basis) {
  const bool overhead = basis == Basis::overhead;
  Values values{overhead ? item.overhead_samples : item.time_samples,
                (overhead ? item.overhead : item.time).value(), false};
  if (!values.samples.empty()) return values;
  values.has_interval = values.stored.low < values.stored.high;
  values.samples =
      item.spread ? statistics::log_normal_scores(
                        values.stored.value, item.spread->relative_deviation, item.spread->count)
                  : std::vector{values.stored.value};
  return values;
}

Evidence weigh_unpaired(const Values& above, const Values& below, double threshold,
                        const Policy& policy, std::vector<Note>& notes) {
  if (above.has_interval || below.has_interval) {
    const Estimate ratio = statistics::quotient(above.stored, below.stored);
    return {ratio, ratio, ratio, ratio.value};
  }
  const statistics::SampleRatio samples(above.samples, below.samples);
  const Estimate ratio = samples.estimate(interval_error);
  Evidence evidence{ratio, samples.estimate(strict_error(policy.suspects)), ratio, ratio.value};
  const double size = std::max(ratio.value, 1 / ratio.value);
  const bool obvious = size > std::max(obvious_ratio, 1 + threshold) && samples.middles_apart();

  if (!statistics::enough_for_ranks(above.samples.size(), below.samples.size())) {
    notes.push_back(
        {"few-samples", "too few repetitions for a test; use --benchmark_repetitions=10"});
    const bool settled = policy.threshold || size <= 1 + threshold || size > obvious_ratio;
    evidence.ordinary = evidence.strict = settled ? exactly(ratio.value) : unbounded(ratio.value);
  } else if (obvious) {
    evidence.strict = exactly(ratio.value);
  }
  return evidence;
}

std::optional<Evidence> stored_overhead(const Measurements& side, std::size_t suspects) {
  if (!side.overhead) return std::nullopt;
  if (!side.overhead_samples.empty() && !side.time_samples.empty()) {
    return weigh(side.time_samples, side.overhead_samples, suspects);
  }
  return Evidence{*side.overhead, *side.overhead, *side.overhead, side.overhead->value};
}

/// A reference's time is the machine's, unless the user says that the machine is dedicated.
void excuse_reference(Case& item, Findings& findings) {
  const auto is_plain = [](const Finding& finding) {
    return finding.note.code == "slower" || finding.note.code == "faster";
  };
  std::erase_if(findings,
                [](const Finding& finding) { return finding.note.code == "change-undecided"; });
  const auto plain = std::find_if(findings.begin(), findings.end(), is_plain);
  if (plain == findings.end()) return item.change.reset();
  *plain = {Verdict::inconclusive,
            {"time-not-gated", plain->note.message + "; times gate only with --gate-time"}};
}

void compare_values(Case& item, const Case& base, const results::Metric& metric,
                    const Policy& policy, Findings& findings) {
  const Basis basis = item.overhead && base.overhead ? Basis::overhead : Basis::time;
  const double threshold = policy.threshold.value_or(
      terms_for(policy.rules, item)
          .threshold.value_or(basis == Basis::overhead ? default_threshold(item) : 0.1));
  std::optional<Evidence> change;
  if (item.time && base.time) {
    const Values head_values = values_of(item, basis);
    const Values base_values = values_of(base, basis);
    change = metric.higher_is_better
                 ? weigh_unpaired(base_values, head_values, threshold, policy, item.notes)
                 : weigh_unpaired(head_values, base_values, threshold, policy, item.notes);
  } else if (!item.kernel) {
    findings.push_back({Verdict::inconclusive, {}});
  }
  for (const Note& note : base.notes) {
    if (note.code == "unusable") item.notes.push_back({note.code, "in the base, " + note.message});
  }
  if (change && (item.spread || base.spread)) {
    item.notes.push_back(
        {"from-aggregates", "judged from aggregates, as if the repetitions were log-normal"});
  }
  judge_against_base(item, change, basis, threshold, policy, findings);
  if (item.reference && !item.alone && !policy.gate_time) excuse_reference(item, findings);
}

/// What an earlier judgement said has no place in this one.
void forget_judgement(Case& item) {
  item.verdict.reset();
  item.change.reset();
  item.change_samples.clear();
  item.budget.reset();
  item.base.reset();
  item.reason.clear();
  if (item.outcome != Outcome::measured) return;
  std::erase_if(item.notes, [](const Note& note) {
    return note.code != "unusable" && note.code != "tiny-call";
  });
}

void judge_case(Case& item, const Case* base, const results::Metric& metric, const Policy& policy) {
  forget_judgement(item);
  if (base != nullptr && base->outcome == Outcome::measured && base->version == item.version) {
    item.base = static_cast<const Measurements&>(*base);
  }
  if (item.outcome != Outcome::measured) return judge_unmeasured_head(item, policy);

  Findings findings;
  if (item.base) {
    compare_values(item, *base, metric, policy, findings);
  } else if (base == nullptr) {
    findings.push_back({item.time || item.kernel ? Verdict::fresh : Verdict::inconclusive, {}});
  } else if (base->outcome == Outcome::measured) {
    findings.push_back({Verdict::fresh, not_compared(item, *base)});
  } else {
    const std::string why = base->notes.empty() ? "not measured" : base->notes[0].message;
    findings.push_back({Verdict::fresh, {"not-compared", "not compared; in the base: " + why}});
  }
  judge_budget_against_base(item, stored_overhead(item, policy.suspects),
                            item.base ? stored_overhead(*item.base, policy.suspects) : std::nullopt,
                            policy, findings);
  conclude(item, findings);
}

bool is_one_suite(const Run& run) {
  return std::all_of(run.cases.begin(), run.cases.end(),
                     [&](const Case& item) { return item.suite == run.cases[0].suite; });
}

}  // namespace

std::vector<Case> judged_unpaired(Run base, Run head, const results::Metric& metric,
                                  Policy policy) {
  for (Run* run : {&base, &head}) {
    std::erase_if(run->cases, [](const Case& item) { return item.verdict == Verdict::missing; });
  }
  if (!head.cases.empty() && is_one_suite(base) && is_one_suite(head)) {
    for (Case& item : base.cases) item.suite = head.cases[0].suite;
  }
  std::map<std::pair<std::string_view, std::string_view>, const Case*> unmatched;
  for (const Case& item : base.cases) unmatched[{item.suite, item.name}] = &item;

  policy.suspects = head.cases.size();
  for (Case& item : head.cases) {
    const auto twin = unmatched.extract({item.suite, item.name});
    judge_case(item, twin ? twin.mapped() : nullptr, metric, policy);
  }
  for (const Case& item : base.cases) {
    if (item.outcome == Outcome::measured && unmatched.contains({item.suite, item.name})) {
      head.cases.push_back(judged_missing(item, item.suite, policy));
    }
  }
  return std::move(head.cases);
}

}  // namespace tare::judge
