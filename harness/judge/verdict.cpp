#include "judge/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/evidence.hpp"
#include "judge/findings.hpp"

namespace tare::judge {
namespace {

using statistics::quotient;

Change compare(const Evidence& now, const Estimate& before, Basis basis, double threshold,
               bool gated, Findings& findings) {
  const Change change{tidy(quotient(now.shown, before)), basis, threshold};
  const Estimate ordinary = quotient(now.ordinary, before);
  const double limit = 1 + threshold;
  if (ordinary.high <= limit && ordinary.low >= 1 / limit) return change;

  const std::string what = fmt::format("its {} is {} times the baseline's; the threshold is {:g}%",
                                       basis == Basis::time ? "time" : "overhead",
                                       spelled(change.ratio), threshold * 100);
  if (!gated) {
    findings.push_back(
        {Verdict::inconclusive, {"time-not-gated", what + "; times gate only with --gate-time"}});
  } else if (convicts(now, limit * before.high, findings)) {
    findings.push_back({Verdict::regressed, {"slower", what}});
  } else if (std::max(now.strict.high, now.quiet) < before.low / limit) {
    findings.push_back({Verdict::improved, {"faster", what}});
  } else {
    findings.push_back({Verdict::inconclusive, {"change-undecided", what}});
  }
  return change;
}

/// A reference is the yardstick of its variants, and its time is held against it only where it has
/// plainly moved. Otherwise most references would be undecided on any shared machine.
/// Without an interval there is no telling.
bool may_have_moved(const Evidence& now, const Estimate& before, double threshold) {
  const Estimate change = quotient(now.ordinary, before);
  return std::isinf(change.high) || change.low > 1 + threshold || change.high < 1 / (1 + threshold);
}

/// Whether a baseline gates more than allocations.
bool is_comparable(const Machine& stored, const Machine& machine, const Policy& policy) {
  return policy.same_toolchain ? stored == machine : stored.same_hardware(machine);
}

void judge_change(Case& item, const std::optional<Evidence>& evidence, double threshold,
                  const Policy& policy, Findings& findings) {
  const results::Baseline* baseline = closest(policy.baselines, item.suite, item.machine);
  if (baseline == nullptr || !baseline->cases.contains(item.name)) {
    return findings.push_back({Verdict::fresh, {}});
  }
  const Case& base = baseline->cases.at(item.name);
  if (base.version != item.version || base.reference != item.reference ||
      base.kernel.has_value() != item.kernel.has_value()) {
    return findings.push_back({Verdict::fresh, not_compared(item, base)});
  }
  compare_counts(item, base, "baseline", threshold, findings);
  const bool comparable = is_comparable(baseline->machine, item.machine, policy);
  if (comparable) compare_instructions(item, base, findings);
  if (!evidence) return;
  if (!comparable) {
    findings.push_back({Verdict::fresh, {}});
  } else if (!item.reference) {
    item.change =
        compare(*evidence, base.overhead.value(), Basis::overhead, threshold, true, findings);
  } else if (item.alone || policy.gate_time ||
             may_have_moved(*evidence, base.time.value(), threshold)) {
    item.change =
        compare(*evidence, base.time.value(), Basis::time, threshold, policy.gate_time, findings);
  }
}

std::string describe(const Machine& machine) {
  return fmt::format("{}{}{}", machine.cpu, machine.gpu.empty() ? "" : " with ", machine.gpu);
}

}  // namespace

bool is_suspect(const Case& item, const Policy& policy) {
  return item.outcome == Outcome::measured && !item.kernel && (!item.reference || policy.gate_time);
}

double default_threshold(const Case& item) {
  // A ratio between two different loops drifts with the load on the machine.
  return item.starred || item.reference || item.kernel ? 0.1 : 1.0;
}

Case judged(Case item, const Policy& policy) {
  const Terms terms = terms_for(policy.rules, item);
  if (item.outcome != Outcome::measured) {
    conclude_unmeasured(item, terms);
    const results::Baseline* baseline = closest(policy.baselines, item.suite, item.machine);
    if (item.has_note("skip") && baseline != nullptr && baseline->machine == item.machine &&
        baseline->cases.contains(item.name)) {
      item.notes.push_back({"no-longer-measured", "the baseline has it"});
    }
    return item;
  }

  std::optional<Evidence> evidence;
  if (!item.time_samples.empty()) {
    evidence = weigh(item.time_samples, {}, policy.suspects);
    item.time = tidy(evidence->shown);
  }
  if (!item.overhead_samples.empty()) {
    evidence = weigh(item.time_samples, item.overhead_samples, policy.suspects);
    item.overhead = tidy(evidence->shown);
  }

  Findings findings;
  const double threshold =
      policy.threshold.value_or(terms.threshold.value_or(default_threshold(item)));
  judge_change(item, evidence, threshold, policy, findings);
  if (terms.limits != Limits{}) {
    const Findings own = budget_findings(item, evidence, terms.limits);
    item.budget = {terms.limits, status_of(own), terms.provisional};
    findings.insert(findings.end(), own.begin(), own.end());
  }
  if (item.starred && item.overhead && terms.overhead_elsewhere &&
      item.overhead->value > *terms.overhead_elsewhere &&
      item.overhead->value <= terms.limits.overhead.value_or(INFINITY)) {
    findings.push_back(
        {Verdict::unchanged,
         {"above-tight-budget",
          fmt::format("takes {} times its reference; other machine classes are held to {:g}",
                      spelled(*item.overhead), *terms.overhead_elsewhere)}});
  }
  conclude(item, findings);
  if (evidence && std::isinf(evidence->ordinary.high)) {
    item.notes.push_back(too_few_launches(item.time_samples.size()));
  }
  return item;
}

bool is_decided(const Case& item, const Policy& policy) {
  const Case result = judged(item, policy);
  if (result.has_note("few-samples")) return false;
  // An undecided change could still turn over-budget into regressed.
  return result.verdict == Verdict::regressed ||
         !(result.has_note("change-undecided") ||
           (result.verdict == Verdict::inconclusive && result.has_note("budget-undecided")));
}

Case as_missing(const Case& entry, const std::string& suite, const Machine& machine) {
  Case item;
  item.suite = suite;
  item.name = entry.name;
  item.family = entry.family;
  item.variant = entry.variant;
  item.axes = entry.axes;
  item.version = entry.version;
  item.reference = entry.reference;
  item.machine = machine;
  item.verdict = Verdict::missing;
  item.notes.push_back({"missing", "measured before, but no longer in the suite"});
  return item;
}

std::optional<Note> baseline_note(const Policy& policy, const std::string& suite,
                                  const Machine& machine) {
  const results::Baseline* baseline = closest(policy.baselines, suite, machine);
  if (baseline == nullptr) {
    return Note{"no-baseline", suite + ": no baseline for this machine, so only budgets gate."};
  }
  const Machine& stored = baseline->machine;
  if (!is_comparable(stored, machine, policy)) {
    const bool here = stored.same_hardware(machine);
    return Note{"no-baseline",
                fmt::format("{}: no baseline for this {}. Budgets gate as usual; the baseline "
                            "from {} gates allocations only.",
                            suite, here ? "toolchain" : "machine",
                            here ? stored.compiler + " " + stored.flags : describe(stored))};
  }
  if (stored == machine) return std::nullopt;
  return Note{"other-toolchain",
              fmt::format("{}: compared with a baseline from another toolchain ({} {}; now {} {}).",
                          suite, stored.compiler, stored.flags, machine.compiler, machine.flags)};
}

}  // namespace tare::judge
