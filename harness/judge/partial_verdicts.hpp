// The steps of `assess`. Each looks at one side of a case, such as its change or its budget, and
// adds a partial verdict. The case gets the one that comes first in the order of `Verdict`.
#pragma once

#include "judge/evidence.hpp"

namespace tare::judge {

struct PartialVerdict {
  Verdict verdict;
  std::optional<Note> note = {};
  Need need = {};
  bool is_by_timing = false;  ///< The samples have shown it, however few they are.
  /// Says that it looks too much slower to be passed, should the case stay `inconclusive`.
  std::optional<Note> warning = {};
};

/// For a ratio that is shown to be neither within its limit nor beyond it.
inline PartialVerdict undecided(const Note& what, Contrasts contrasts, bool looks_beyond,
                                const std::optional<Note>& warning) {
  const Urgency urgency = warning        ? Urgency::alarm
                          : looks_beyond ? Urgency::suspect
                                         : Urgency::doubt;
  return {Verdict::inconclusive, what, {urgency, contrasts}, false, warning};
}

using PartialVerdicts = std::vector<PartialVerdict>;

/// The earlier figures that a case is held against.
struct Base {
  /// An accepted slowdown covers whatever comes with it, such as allocations or lost workers.
  bool accepts_slowdown() const { return accepted != nullptr && accepted->ratio; }

  const Observation* observation = nullptr;
  const char* noun = "base";
  bool times_comparable = true;  ///< Not those of a baseline from another machine.
  const Acceptance* accepted = nullptr;
};

/// Judges the counts, the memory and the counters against a base that has an observation.
/// `threshold` is the case's own. Returns whether the acceptance was needed.
bool judge_counts(const Case& item, const Base& base, double threshold, const Policy& policy,
                  PartialVerdicts& parts);

/// For a paired comparison of times, in which a mean above `worse` is a regression.
void judge_odd_launches(const Case& item, double worse, const Policy& policy,
                        PartialVerdicts& parts);

/// Whether only the base has worker threads or processes. A stored result cannot tell: it may be
/// from a release that did not look for them.
inline bool has_lost_threads(const Case& item, const Base& base, const Policy& policy) {
  return policy.against != Against::stored && base.observation->uses_threads &&
         !item.head.uses_threads;
}

/// Judges the counts and the change in time against a base that has an observation. Returns the
/// change, if one is to be shown.
std::optional<Change> judge_change(const Case& item, const Base& base, const Policy& policy,
                                   PartialVerdicts& parts, Notes& remarks);

/// The verdict on a case that the change does not touch, with its notes and its need. Nothing for
/// any other case, or if its `change` or the `parts` of it cast doubt on that proof.
std::optional<Assessment> screen(const Case& item, const std::optional<Change>& change,
                                 const PartialVerdicts& parts, const Policy& policy);

/// Judges each limit of a budget. Where the case has a `base`, a limit counts against the head only
/// if the base is shown to have kept that same limit.
BudgetStatus judge_budget(const Case& item, const Limits& limits, std::size_t tests,
                          PartialVerdicts& parts);

/// Whether the evidence is above `limit` beyond doubt.
inline bool is_above(const Evidence& evidence, double limit, PartialVerdicts& parts) {
  if (evidence.strict.low <= limit) return false;
  if (evidence.quiet.low > limit) return true;
  parts.push_back({Verdict::inconclusive, note(NoteCode::depends_on_load)});
  return false;
}

}  // namespace tare::judge
