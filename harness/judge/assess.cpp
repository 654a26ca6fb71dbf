#include "judge/assess.hpp"

#include "judge/host_time.hpp"
#include "judge/partial_verdicts.hpp"

namespace tare::judge {
namespace {

using sampling::Contrasts;

/// A baseline and its entry for a case. Either may be null.
std::pair<const Baseline*, const Case*> stored_entry(const CaseInfo& info, const Policy& policy) {
  const Baseline* const baseline = closest(policy, info.suite, info.machine);
  const bool has_it = baseline != nullptr && baseline->cases.contains(info.name);
  return {baseline, has_it ? &baseline->cases.at(info.name) : nullptr};
}

/// The last entry that accepts the case's removal, or else its change. Those that were in force
/// when its baseline was recorded are spent.
const Acceptance* acceptance_of(const Case& item, const Policy& policy) {
  const Case* const entry = stored_entry(item.info, policy).second;
  const Acceptance* last = nullptr;
  for (const Acceptance& each : policy.accepted) {
    const bool fits = item.head.measured() ? each.ratio || !each.limits.empty() : each.removed;
    const bool spent = entry != nullptr && std::ranges::count(entry->spent, each.id) != 0;
    if (fits && !spent && each.scope.covers(item.info)) last = &each;
  }
  return last;
}

Base base_of(const Case& item, const Policy& policy, PartialVerdicts& parts) {
  const Acceptance* const accepted = acceptance_of(item, policy);
  if (item.base) return {&*item.base, "base", true, accepted};
  const auto [baseline, entry] = stored_entry(item.info, policy);
  if (entry == nullptr) {
    const bool has_figures = item.info.kernel || item.head.time || !item.head.time_samples.empty();
    parts.push_back({has_figures ? Verdict::fresh : Verdict::inconclusive});
    return {};
  }
  if (entry->info.version != item.info.version || entry->info.reference != item.info.reference ||
      entry->info.kernel != item.info.kernel) {
    parts.push_back({Verdict::fresh, version_note(item.info, entry->info)});
    return {};
  }
  // Machines of one class may differ in their cores.
  if (entry->head.cores != 0 && policy.cores != 0 && entry->head.cores != policy.cores) {
    const std::string why = fmt::format(": its threads had {} in the baseline, and have {} here",
                                        counted(entry->head.cores, "core"), policy.cores);
    parts.push_back({Verdict::fresh, note(NoteCode::not_compared, why)});
    return {};
  }
  return {&entry->head, "baseline", is_comparable(*baseline, item.info.machine, policy), accepted};
}

Assessment assess_unmeasured(const Case& item, const Terms& terms, const Policy& policy) {
  const Acceptance* const accepted = acceptance_of(item, policy);
  if (item.head.outcome == Outcome::missing) {
    if (accepted == nullptr)
      return {.verdict = Verdict::missing, .notes = {note(NoteCode::missing)}};
    return {.verdict = Verdict::skipped,
            .notes = {note(NoteCode::accepted, "its removal is accepted", accepted->reason)}};
  }
  const bool skipped = item.head.outcome == Outcome::skipped;
  Assessment result{.verdict = skipped ? Verdict::skipped : Verdict::failed,
                    .notes = item.head.notes};
  if (terms.limits != Limits{})
    result.budget = {terms.limits, BudgetStatus::undecided, terms.provisional};

  // A case that was measured before and now is skipped is as good as missing. Against a baseline,
  // that holds only for the same machine class: another may lack what the case needs.
  const auto [baseline, entry] = stored_entry(item.info, policy);
  const bool lost = item.base ? skipped && !has_note(item.head.notes, NoteCode::interrupted) &&
                                    !has_note(item.head.notes, NoteCode::out_of_time)
                              : entry != nullptr && baseline->machine == item.info.machine &&
                                    has_note(item.head.notes, NoteCode::skip);
  if (lost) {
    result.notes.push_back(
        accepted != nullptr ? note(NoteCode::accepted, "accepted", accepted->reason)
                            : note(NoteCode::no_longer_measured, item.base ? "base" : "baseline"));
  }
  return result;
}

/// What does not bear on the verdict, and is worth knowing.
void add_remarks(const Case& item, const Base& base, const Terms& terms, const Policy& policy,
                 PartialVerdicts& parts, Notes& remarks) {
  const Observation& head = item.head;
  if (policy.against == Against::baseline && item.info.starred && head.overhead &&
      terms.overhead_elsewhere && head.overhead->low > *terms.overhead_elsewhere &&
      head.overhead->value <= terms.limits.overhead.value_or(INFINITY)) {
    parts.push_back({Verdict::unchanged, note(NoteCode::above_tight_budget, spelled(*head.overhead),
                                              *terms.overhead_elsewhere)});
  }
  const bool matched = base.observation != nullptr && base.times_comparable &&
                       base.observation->counts.contains("instructions");
  if (head.counts.contains("instructions") && !matched)
    remarks.push_back(note(NoteCode::instructions_unmatched));
}

/// Whether the verdict stands although there are fewer launches than an interval needs.
bool is_decided_early(const Case& item, const Assessment& result, const Policy& policy) {
  if (identical_sides_agree(item, policy)) return result.verdict != Verdict::inconclusive;
  const auto has = [&](NoteCode code) { return has_note(result.notes, code); };
  return has(NoteCode::slower) || has(NoteCode::faster) || has(NoteCode::overhead_over_budget) ||
         has(NoteCode::host_over_budget);
}

std::optional<Note> too_few_launches(const Case& item, const Assessment& result,
                                     const Policy& policy) {
  const std::size_t launches = item.head.time_samples.size();
  if (policy.against == Against::stored || launches == 0 || launches >= usual_launches ||
      is_decided_early(item, result, policy))
    return std::nullopt;
  return Note{NoteCode::few_samples,
              fmt::format("only {} of the {} launches that an interval needs, so the range "
                          "of the samples stands in (--max-time)",
                          launches, usual_launches)};
}

/// On an undecided case that looks too much slower to be passed.
std::optional<Note> unconfirmed(const Case& item, const Assessment& result) {
  if (result.verdict != Verdict::inconclusive) return std::nullopt;
  // A case without variants has only its time to show for itself, even where that does not gate.
  const bool is_ungated = item.info.alone && has_note(result.notes, NoteCode::time_not_gated);
  if (is_ungated || has_note(result.notes, NoteCode::change_undecided)) {
    const Change& change = result.change.value();
    const double limit = 1 + change.threshold;
    if (change.ratio.value >= std::max(plain_ratio, limit) ||
        (change.basis == Basis::paired && change.ratio.low > limit))
      return note(is_ungated ? NoteCode::far_from_baseline : NoteCode::unconfirmed,
                  change.ratio.value, "slower");
  }
  if (!item.base && item.head.overhead && has_note(result.notes, NoteCode::budget_undecided)) {
    const double overhead = weigh_overhead(item.head, 1).value().shown.value;
    if (overhead >= std::max(plain_ratio, result.budget.value().limits.overhead.value()))
      return note(NoteCode::unconfirmed, overhead, "slower than its reference");
  }
  return std::nullopt;
}

/// A call that does nothing still takes up to a few nanoseconds, for the loop and the barrier.
std::optional<Note> optimised_away(const Case& item, const Assessment& result,
                                   const Policy& policy) {
  if (!item.head.time || !policy.is_of_time) return std::nullopt;
  const double call = item.head.time->value * item.head.batch;
  const double ratio = std::min(result.change ? result.change->ratio.value : 1,
                                item.head.overhead ? item.head.overhead->value : 1);
  const bool empty = (call < 3 && ratio < 1.0 / 3) || (call < 100 && ratio < 1.0 / 100);
  return empty ? std::optional(note(NoteCode::optimised_away, call)) : std::nullopt;
}

}  // namespace

Assessment assess(const Case& item, const Policy& policy, Look look) {
  const Terms terms = terms_for(policy.rules, item.info);
  if (!item.head.measured()) return assess_unmeasured(item, terms, policy);

  Assessment result;
  PartialVerdicts parts;
  Notes remarks = item.head.notes;
  const Base base = base_of(item, policy, parts);
  if (base.observation != nullptr)
    result.change = judge_change(item, base, policy, look, parts, remarks);
  if (terms.limits != Limits{}) {
    // The same bytes keep or miss a budget alike.
    PartialVerdicts unused;
    PartialVerdicts& of_budget = identical_sides_agree(item, policy) ? unused : parts;
    result.budget = {terms.limits, judge_budget(item, terms.limits, policy.tests, of_budget),
                     terms.provisional};
  }
  if (has_note(item.head.notes, NoteCode::may_be_uneven)) parts.push_back({Verdict::inconclusive});
  add_remarks(item, base, terms, policy, parts, remarks);

  std::ranges::stable_sort(parts, {}, &PartialVerdict::verdict);
  result.verdict = parts.empty() ? Verdict::unchanged : parts.front().verdict;
  for (const PartialVerdict& part : parts) {
    if (part.note) add_once(result.notes, *part.note);
  }
  if (has_note(result.notes, NoteCode::slower) && has_lost_threads(item, base, policy))
    result.notes.push_back(note(NoteCode::lost_threads, base.noun));
  result.notes.insert(result.notes.end(), remarks.begin(), remarks.end());
  for (const auto& warning : {unconfirmed(item, result), optimised_away(item, result, policy),
                              too_few_launches(item, result, policy)}) {
    if (warning) result.notes.push_back(*warning);
  }
  return result;
}

void assess_all(std::vector<Case>& cases, const Policy& policy) {
  for (Case& item : cases) {
    item.assessment = assess(item, policy);
    if (item.head.measured()) continue;
    item.base.reset();
    item.head.bandwidth.reset();
    item.head.gigaflops.reset();
  }
}

Contrasts contrasts_needed(const Case& item, const Policy& policy) {
  if (item.head.time_samples.size() < identical_lead) return Contrasts::overhead;
  const Assessment so_far = assess(item, policy, Look::interim);
  if (has_note(so_far.notes, NoteCode::few_samples)) return Contrasts::overhead;
  if (so_far.verdict == Verdict::regressed) return Contrasts::none;
  if (so_far.verdict == Verdict::inconclusive &&
      has_note(so_far.notes, NoteCode::budget_undecided)) {
    const bool looks_over =
        statistics::median(budgeted_overheads(item.head)) > so_far.budget->limits.overhead;
    return looks_over ? Contrasts::base_overhead : Contrasts::overhead;
  }
  if (has_note(so_far.notes, NoteCode::wide_baseline)) return Contrasts::none;
  // An undecided change could still turn over-budget into regressed.
  return has_note(so_far.notes, NoteCode::change_undecided) ? Contrasts::change : Contrasts::none;
}

bool leans_to_alarm(const Case& item, const Policy& policy) {
  const auto past = [](const std::vector<double>& samples, std::optional<double> limit) {
    return limit && !samples.empty() && statistics::median(samples) > *limit;
  };
  return past(item.change_samples, 1 + threshold_for(item.info, Basis::paired, policy)) ||
         past(budgeted_overheads(item.head), terms_for(policy.rules, item.info).limits.overhead);
}

}  // namespace tare::judge
