#include "judge/gate.hpp"

#include <cmath>

namespace tare::judge {
namespace {

/// Reasons are added in the order in which their statuses take precedence.
void add(Gate& gate, Status status, const Note& reason) {
  if (gate.reasons.empty()) gate.status = status;
  gate.reasons.push_back(reason);
}

/// How many cases or notes give cause to fail on a word of --fail-on.
std::size_t count_of(const Run& run, const std::string& word) {
  if (word == "inconclusive")
    return run.count(Verdict::inconclusive) + run.count(NoteCode::out_of_time);
  if (word == "missing")
    return run.count(Verdict::missing) + run.count(NoteCode::no_longer_measured);
  if (word == "instructions") return run.count(NoteCode::more_instructions);
  return std::ranges::count(run.notes, NoteCode::no_baseline, &Note::code);
}

bool lacks_gpu(const Run& run) {
  return has_note(run.notes, NoteCode::no_gpu_suite) ||
         std::ranges::any_of(run.cases, [](const Case& item) {
           return item.verdict() == Verdict::skipped && !item.info.machine.gpu.empty() &&
                  !item.has_note(NoteCode::accepted);
         });
}

/// It ran in the base and now skips itself, although the machine has what it needs.
bool has_dropped_out(const Case& item) {
  return item.has_note(NoteCode::no_longer_measured) && !item.has_note(NoteCode::no_gpu) &&
         !item.has_note(NoteCode::too_few_cores);
}

bool has_only_lost_workers(const Case& item) {
  return item.verdict() == Verdict::inconclusive && item.has_note(NoteCode::lost_threads);
}

void add_each_failure(Gate& gate, const Run& run) {
  for (const Case& item : run.cases) {
    if (item.head.outcome != Outcome::failed) continue;
    const std::string why = item.notes().empty() ? "" : item.notes()[0].message;
    add(gate, Status::unproven, {NoteCode::failed, item.info.name + " failed: " + why});
  }
}

/// What would let undecided cases be decided.
std::string remedy(const Run& run) {
  if (has_note(run.notes, NoteCode::unpaired))
    return "compare the executables, or store more repetitions";
  if (run.count(NoteCode::wide_baseline) == run.count(Verdict::inconclusive) &&
      run.count(NoteCode::out_of_time) == 0)
    return "record their baseline again";
  double hurried = 0;
  double launches = 0;
  for (const Case& item : run.cases) {
    if (!item.has_note(NoteCode::few_samples) && !item.has_note(NoteCode::out_of_time)) continue;
    ++hurried;
    launches += static_cast<double>(item.head.time_samples.size());
  }
  const double longer =
      3.0 * (hurried == 0 ? 1 : usual_launches / std::max(launches / hurried, 1.0));
  return fmt::format("try --max-time {:.0f}m",
                     std::ceil(std::max(run.seconds.value_or(0), 1.0) * longer / 60));
}

/// A reference with variants, a compiled kernel and a new case say nothing about the other cases,
/// unless the new one was shown to keep an overhead budget.
bool all_stayed_undecided(const Run& run) {
  const auto undecided = [](const Case& item) {
    return item.verdict() == Verdict::inconclusive && !item.has_note(NoteCode::time_not_gated);
  };
  const auto cleared = [](const Case& item) {
    const auto& budget = item.assessment.budget;
    if (item.verdict() == Verdict::fresh) return budget && budget->limits.overhead;
    const bool for_overheads_only = item.info.reference && !item.info.alone;
    return (is_cleared(item.verdict()) || item.verdict() == Verdict::improved) &&
           !for_overheads_only && !item.info.kernel;
  };
  return std::ranges::any_of(run.cases, undecided) && std::ranges::none_of(run.cases, cleared);
}

/// Never pass what was not shown. A shard may hold only new families, so `merge` asks the rest.
std::optional<Note> lack_of_proof(const Run& run, const Strictness& strictness) {
  const bool paired =
      std::ranges::any_of(run.cases, [](const Case& item) { return item.base.has_value(); });
  if (!run.base.empty() && !run.shard && !paired) return note(NoteCode::no_common_case);
  const auto has_count = [&](const Case& item) {
    return item.head.counts.contains("instructions") &&
           (run.shard || !item.has_note(NoteCode::instructions_unmatched));
  };
  if (strictness.fail_on.contains("instructions") && std::ranges::none_of(run.cases, has_count)) {
    return note(NoteCode::nothing_counted);
  }
  const std::size_t good = run.count(Verdict::unchanged) + run.count(Verdict::not_slower) +
                           run.count(Verdict::improved) + run.count(Verdict::fresh);
  if (good == 0) return note(NoteCode::nothing_shown);
  if (all_stayed_undecided(run)) return note(NoteCode::all_undecided, remedy(run));
  return std::nullopt;
}

}  // namespace

Gate gate(const Run& run, const Strictness& strictness) {
  Gate result = run.complete ? Gate() : interruption();
  const auto add_count = [&](std::size_t count, Status status, NoteCode code) {
    if (count != 0) add(result, status, note(code, counted(count, "case")));
  };
  add_count(run.count(Verdict::regressed), Status::regression, NoteCode::regressed);
  add_count(run.count(Verdict::over_budget), Status::regression, NoteCode::over_budget);
  for (const std::string& word : strictness.fail_on) {
    if (count_of(run, word) != 0) add(result, Status::regression, note(NoteCode::fail_on, word));
  }
  add_count(run.count(Verdict::failed), Status::unproven, NoteCode::failed);
  if (strictness.require_gpu && lacks_gpu(run))
    add(result, Status::unproven, note(NoteCode::require_gpu));
  const auto add_unsettled = [&](NoteCode of_case, NoteCode reason) {
    if (const std::size_t count = run.count(of_case))
      add(result, Status::unproven, note(reason, counted(count, "case"), remedy(run)));
  };
  add_count(run.count(NoteCode::moved_with_others), Status::unproven, NoteCode::machine_changed);
  add_count(run.count(NoteCode::far_from_baseline), Status::unproven, NoteCode::time_moved);
  add_count(std::ranges::count_if(run.cases, has_dropped_out), Status::unproven,
            NoteCode::now_skipped);
  add_count(std::ranges::count_if(run.cases, has_only_lost_workers), Status::unproven,
            NoteCode::workers_lost);
  add_unsettled(NoteCode::unconfirmed, NoteCode::plainly_slower);
  add_unsettled(NoteCode::out_of_time, NoteCode::not_reached);
  if (!result.passed()) return result;
  if (run.shard && run.cases.empty()) return {Status::passed, {note(NoteCode::empty_shard)}};
  if (const auto lack = lack_of_proof(run, strictness)) add(result, Status::unproven, *lack);
  return result;
}

Gate baseline_gate(const Run& run, const Strictness& strictness) {
  if (!run.complete) return interruption();
  Gate result;
  add_each_failure(result, run);
  if (const std::size_t hurried =
          run.count(NoteCode::few_samples) + run.count(NoteCode::out_of_time)) {
    add(result, Status::unproven, note(NoteCode::too_few_launches, counted(hurried, "case")));
  }
  if (strictness.require_gpu && lacks_gpu(run)) {
    add(result, Status::unproven, {NoteCode::require_gpu, "GPU cases did not run (--require-gpu)"});
  }
  if (run.count(Verdict::skipped) == run.cases.size()) {
    add(result, Status::unproven, {NoteCode::nothing_shown, "every case was skipped"});
  }
  return result;
}

Gate calibration_gate(const Run& last_round, std::size_t trials) {
  if (!last_round.complete) return interruption();
  Gate result;
  add_each_failure(result, last_round);
  if (trials == 0)
    add(result, Status::unproven, {NoteCode::nothing_shown, "no case could be measured"});
  return result;
}

Gate refusal(const std::exception& error, Gate earlier) {
  const auto* const input = dynamic_cast<const InputError*>(&error);
  const std::string side = input != nullptr ? input->side : "";
  const NoteCode code = side == "base"   ? NoteCode::bad_base
                        : side == "head" ? NoteCode::bad_head
                                         : NoteCode::bad_input;
  const bool stopped = earlier.status == Status::interrupted;
  earlier.reasons.insert(earlier.reasons.begin() + (stopped ? 1 : 0), {code, error.what()});
  return {stopped ? earlier.status : Status::bad_input, earlier.reasons};
}

Gate interruption() { return {Status::interrupted, {note(NoteCode::incomplete)}}; }

}  // namespace tare::judge
