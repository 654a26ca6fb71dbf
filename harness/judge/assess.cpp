#include "judge/assess.hpp"

#include "judge/partial_verdicts.hpp"

namespace tare::judge {
namespace {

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
      entry->info.kernel != item.info.kernel ||
      entry->info.held_against != item.info.held_against) {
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

/// Whether a live case has fewer launches than an interval needs, and no verdict that stands
/// anyway.
bool has_too_few_launches(const Case& item, const PartialVerdicts& parts, const Policy& policy) {
  const std::size_t launches = item.head.time_samples.size();
  if (policy.against == Against::stored || launches == 0 || launches >= usual_launches)
    return false;
  return std::ranges::none_of(parts, &PartialVerdict::is_by_timing);
}

/// Whatever could still alter the verdict.
Need need_of(const Case& item, Verdict verdict, const PartialVerdicts& parts, bool has_too_few) {
  Need need;
  const auto add = [&](const Need& more) {
    need = {std::max(need.urgency, more.urgency), std::max(need.contrasts, more.contrasts)};
  };
  const bool is_alarm = verdict == Verdict::regressed || verdict == Verdict::over_budget;
  const Urgency urgency = is_alarm ? Urgency::alarm : Urgency::doubt;
  for (const PartialVerdict& part : parts) {
    if (verdict != Verdict::regressed) add(part.need);
  }
  if (has_too_few || item.head.time_samples.empty()) add({urgency, Contrasts::overhead});
  if (item.head.check != Check::passed) add({urgency, Contrasts::none});
  return need;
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

Assessment assess(const Case& item, const Policy& policy) {
  const Terms terms = terms_for(policy.rules, item.info);
  if (!item.head.measured()) return assess_unmeasured(item, terms, policy);

  Assessment result;
  PartialVerdicts parts;
  Notes remarks = item.head.notes;
  const Base base = base_of(item, policy, parts);
  if (base.observation != nullptr) result.change = judge_change(item, base, policy, parts, remarks);
  const auto screened = screen(item, result.change, parts, policy);
  if (terms.limits != Limits{}) {
    result.budget = {terms.limits, judge_budget(item, terms.limits, policy.tests, parts),
                     terms.provisional};
  }
  // The same code keeps or misses a budget alike.
  if (screened)
    return {screened->verdict, result.change, result.budget, screened->notes, screened->need};
  if (item.head.check == Check::doubtful) parts.push_back({Verdict::inconclusive});
  // What workers are worth shows only with idle cores, so no time clears their loss.
  const bool lost_workers = base.observation != nullptr && base.times_comparable &&
                            has_lost_threads(item, base, policy) && !base.accepts_slowdown();
  if (lost_workers) parts.push_back({Verdict::inconclusive});
  add_remarks(item, base, terms, policy, parts, remarks);

  std::ranges::stable_sort(parts, {}, &PartialVerdict::verdict);
  result.verdict = parts.empty() ? Verdict::unchanged : parts.front().verdict;
  for (const PartialVerdict& part : parts) {
    if (part.note) add_once(result.notes, *part.note);
  }
  if (lost_workers) result.notes.push_back(note(NoteCode::lost_threads, base.noun));
  result.notes.insert(result.notes.end(), remarks.begin(), remarks.end());
  const auto warns = std::ranges::find_if(parts, [](auto& part) { return bool(part.warning); });
  if (result.verdict == Verdict::inconclusive && warns != parts.end())
    result.notes.push_back(*warns->warning);
  if (const auto warning = optimised_away(item, result, policy)) result.notes.push_back(*warning);
  const bool has_too_few = has_too_few_launches(item, parts, policy);
  if (has_too_few) {
    result.notes.push_back(
        {NoteCode::few_samples,
         fmt::format("only {} of the {} launches that an interval needs, so the range of the "
                     "samples stands in (--max-time)",
                     item.head.time_samples.size(), usual_launches)});
  }
  result.need = need_of(item, *result.verdict, parts, has_too_few);
  return result;
}

void assess_all(std::vector<Case>& cases, const Policy& policy) {
  for (Case& item : cases) {
    item.assessment = assess(item, policy);
    item.assessment.need = {};
    if (item.head.measured()) continue;
    item.base.reset();
    item.head.bandwidth.reset();
    item.head.gigaflops.reset();
  }
}

}  // namespace tare::judge
