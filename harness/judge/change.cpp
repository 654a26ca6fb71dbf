// Whether a case got worse or better than its base, and whether that was accepted.
#include "judge/host_time.hpp"
#include "judge/partial_verdicts.hpp"

namespace tare::judge {
namespace {

Basis basis_of(const Case& item, const Observation& base, Against against) {
  if (against == Against::paired) return Basis::paired;
  const bool overheads =
      against == Against::baseline ? !item.info.reference : item.head.overhead && base.overhead;
  return overheads ? Basis::overhead : Basis::time;
}

/// Whether the change would still reach across a limit, wherever in today's interval the truth lies
/// and however long it is measured.
bool baseline_is_too_wide(const Evidence& evidence, double better, double worse) {
  const double lowest_top = evidence.ordinary.low * evidence.least_width;
  const double highest_bottom = evidence.ordinary.high / evidence.least_width;
  return (lowest_top > worse && highest_bottom <= worse) ||
         (highest_bottom < better && lowest_top >= better);
}

/// Adds a partial verdict unless the change is shown to lie between `better` and `worse`. Returns
/// whether the change is worth showing.
bool judge_ratio(const Case& item, const Evidence& evidence, const Note& what, double better,
                 double worse, const Policy& policy, PartialVerdicts& parts) {
  // Unless two times were taken in turns, they differ by the machine. So a reference's time fails
  // only on a dedicated one, or where two stored results have nothing else to go by.
  const bool baseline = policy.against == Against::baseline;
  const bool gated = policy.against == Against::paired || policy.gate_time ||
                     !item.info.reference || (item.info.alone && !baseline);
  // A reference with variants is only there for their overheads, and is mentioned only if it
  // plainly moved. Otherwise most references would be undecided on any shared machine.
  const Estimate& plain = baseline ? evidence.ordinary : evidence.strict;
  const double swing = baseline ? plain_ratio : 1;  // What the machine does between two runs.
  const bool moved = plain.low > std::max(worse, swing) ||
                     plain.high < std::min(better, 1 / swing) ||
                     (baseline && std::isinf(plain.high));
  if (!gated && !item.info.alone && !moved) return false;
  if (evidence.ordinary.low >= better && evidence.ordinary.high <= worse) return true;

  const Estimate shown = rounded(evidence.shown);
  const bool is_plain = shown.value >= std::max(plain_ratio, worse) ||
                        (policy.against == Against::paired && shown.low > worse);
  const auto warning = [&](NoteCode code) {
    return is_plain ? std::optional(note(code, shown.value, "slower")) : std::nullopt;
  };
  const bool can_narrow = !baseline_is_too_wide(evidence, better, worse);
  if (!gated) {
    parts.push_back({Verdict::inconclusive, note(NoteCode::time_not_gated, what.message)});
    // A case without variants has only its time to show for itself.
    if (item.info.alone) parts.back().warning = warning(NoteCode::far_from_baseline);
  } else if (is_above(evidence, worse, parts)) {
    parts.push_back({.verdict = Verdict::regressed, .note = what, .is_by_timing = true});
  } else if (std::max(evidence.strict.high, evidence.quiet.high) < better) {
    parts.push_back({Verdict::improved, note(NoteCode::faster, what.message), {}, true});
  } else if (evidence.ordinary.high <= worse) {
    parts.push_back({Verdict::not_slower});
    const double clearly_better = 1 / (1 + tuning::clear_gain * (1 / better - 1));
    if (shown.value < clearly_better && can_narrow)
      parts.back().need = {Urgency::gain, Contrasts::change};
  } else {
    parts.push_back(undecided(note(NoteCode::change_undecided, what.message), Contrasts::change,
                              shown.value > worse, warning(NoteCode::unconfirmed)));
    if (can_narrow) return true;
    parts.back().need = {};
    parts.push_back({Verdict::inconclusive, note(NoteCode::wide_baseline)});
  }
  return true;
}

Note acceptance_note(const Acceptance& accepted) {
  std::string limits = accepted.ratio ? fmt::format("{:g} times", *accepted.ratio) : "";
  for (const auto& [name, limit] : accepted.limits) {
    limits += fmt::format("{}{:g} {}", limits.empty() ? "" : " and ", limit, name);
  }
  return note(NoteCode::accepted, "accepted up to " + limits, accepted.reason);
}

/// What one of a case's times shows.
struct TimeVerdict {
  std::optional<Change> change;  ///< If it is to be shown.
  PartialVerdicts parts;
  bool needed_acceptance = false;

  Verdict worst() const {
    return parts.empty() ? Verdict::unchanged
                         : std::ranges::min(parts, {}, &PartialVerdict::verdict).verdict;
  }
};

/// `change` has its basis and its threshold.
TimeVerdict judge_time(const Case& item, const Base& base, Change change, const Policy& policy,
                       Notes& remarks) {
  TimeVerdict result;
  std::optional<Observation> converted;
  if (base.observation->thread_factor != item.head.thread_factor)
    converted.emplace(*base.observation).convert_to(item.head.thread_factor);
  const auto evidence =
      weigh_change(item, converted ? *converted : *base.observation, change, policy, remarks);
  if (!evidence) {
    if (!item.info.kernel) result.parts.push_back({Verdict::inconclusive});
    return result;
  }
  if (!base.times_comparable) {
    result.parts.push_back({Verdict::fresh});
    return result;
  }
  const double limit = 1 + change.threshold;
  const double worse =
      std::max(limit, base.accepted != nullptr ? base.accepted->ratio.value_or(1) : 1);
  if (worse > limit) change.threshold = worse - 1;
  change.ratio = rounded(evidence->shown);
  std::string subject = change.basis == Basis::overhead                           ? "overhead"
                        : policy.against == Against::stored || !policy.is_of_time ? "cost"
                                                                                  : "time";
  if (change.on_host) subject += " on the host";
  Note what =
      note(NoteCode::slower, subject, spelled(change.ratio), base.noun, change.threshold * 100);
  if (item.head.is_zero() != base.observation->is_zero() && item.head.time &&
      base.observation->time) {
    what.message = fmt::format("it went from {:g} to {:g}", base.observation->time->value,
                               item.head.time->value);
  }
  if (!judge_ratio(item, *evidence, what, 1 / limit, worse, policy, result.parts)) return result;
  if (change.basis == Basis::paired && policy.is_of_time && !change.on_host &&
      result.worst() != Verdict::regressed)
    judge_odd_launches(item, worse, policy, result.parts);
  result.change = change;
  result.needed_acceptance =
      worse > limit && is_cleared(result.worst()) && change.ratio.value > limit;
  return result;
}

/// The same for the time that a GPU case takes on the host. `change` is as for the device.
TimeVerdict judge_host_time(const Case& item, Base base, Change change, const Policy& policy) {
  const auto host = on_host(item, *base.observation);
  if (!host || (change.basis == Basis::overhead && !host->base.overhead)) return {};
  base.observation = &host->base;
  change.threshold = rounded(change.threshold + host->slack, 3);
  change.on_host = true;
  Notes said_of_the_device;
  return judge_time(host->item, base, change, policy, said_of_the_device);
}

}  // namespace

std::optional<Change> judge_change(const Case& item, const Base& base, const Policy& policy,
                                   PartialVerdicts& parts, Notes& remarks) {
  const Basis basis = basis_of(item, *base.observation, policy.against);
  Change change{{}, basis, threshold_for(item.info, basis, policy)};
  // A stored overhead may drift twofold, which is all that the loss of a second core costs.
  if (has_lost_threads(item, base, policy) && !policy.threshold && basis == Basis::overhead)
    change.threshold = std::min(change.threshold, 0.1);
  const bool counts_accepted = judge_counts(item, base, change.threshold, policy, parts);
  const TimeVerdict own = judge_time(item, base, change, policy, remarks);
  const TimeVerdict host = judge_host_time(item, base, change, policy);
  parts.insert(parts.end(), own.parts.begin(), own.parts.end());
  parts.insert(parts.end(), host.parts.begin(), host.parts.end());
  if (counts_accepted || own.needed_acceptance || host.needed_acceptance)
    parts.push_back({Verdict::unchanged, acceptance_note(*base.accepted)});

  // Of two with one verdict, the one that is further past its threshold says more.
  const auto rank = [](const TimeVerdict& time) {
    const Change shown = time.change.value_or(Change());
    const bool alarming = time.worst() <= Verdict::inconclusive;
    return std::pair(std::min(time.worst(), Verdict::not_slower),
                     alarming ? -shown.ratio.value / (1 + shown.threshold) : 0);
  };
  return (rank(host) < rank(own) ? host : own).change;
}

}  // namespace tare::judge
