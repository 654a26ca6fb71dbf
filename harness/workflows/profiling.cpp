#include "workflows/profiling.hpp"

#include <future>

#include "causes/callgrind.hpp"
#include "os/interrupt.hpp"

namespace tare::workflows {
namespace {

using causes::HeldAgainst;
using causes::Profile;
using causes::Profiles;

/// Null, with a note on the case, if the profile failed.
const Profile* profile_of(const Profiles& profiles, Case& item, const char* which) {
  const auto found = profiles.find(item.info.name);
  if (found == profiles.end()) return nullptr;
  const auto& [profile, failure] = found->second;
  if (!profile && !item.has_note(NoteCode::no_instructions)) {
    (item.verdict() ? item.assessment.notes : item.head.notes)
        .push_back(note(NoteCode::no_instructions, which, failure));
  }
  return profile ? &*profile : nullptr;
}

void store_count(const Profile* profile, Observation& side) {
  if (profile != nullptr) side.counts["instructions"] = rounded(profile->instructions, 8);
}

/// Hands `use` each of these cases that has a profile, and one of what it is held against.
void profile(const sampling::Experiment& experiment, const std::vector<Case*>& cases,
             HeldAgainst against, Run& run, double deadline,
             const std::function<void(Case&, const Profile&, const Profile&)>& use) try {
  const auto runs_whole = [](auto& suite) { return suite.head.program->framework->runs_whole; };
  if (cases.empty() || !run.complete || std::ranges::all_of(experiment.suites(), runs_whole))
    return;
  if (!causes::has_valgrind()) return add_once(run.notes, note(NoteCode::no_valgrind));
  const bool of_base = against == HeldAgainst::base;
  for (const sampling::Experiment::Suite& suite : experiment.suites()) {
    if (runs_whole(suite)) continue;
    std::vector<Case*> own = cases;
    std::erase_if(own,
                  [&](const Case* item) { return item->info.suite != suite.head.program->name; });
    // Callgrind runs one thread at a time, so what it counts is mostly the others' waiting.
    std::erase_if(own, [](const Case* item) { return item->head.cores != 0; });
    std::vector<std::string> names(own.size());
    std::ranges::transform(own, names.begin(), [](const Case* item) { return item->info.name; });
    // Counts do not depend on the load, so both sides run at once.
    auto later = std::async(std::launch::async, [&] {
      return causes::profile_cases(of_base ? suite.base : suite.head, names, deadline,
                                   of_base ? causes::Loop::own : causes::Loop::of_reference);
    });
    const Profiles head = causes::profile_cases(suite.head, names, deadline, causes::Loop::own);
    const Profiles other = later.get();
    for (Case* item : own) {
      const Profile* const after = profile_of(head, *item, "");
      if (of_base) store_count(after, item->head);
      if (of_base && !item->base) continue;
      const Profile* const before =
          profile_of(other, *item, of_base ? " in the base" : " of its reference");
      if (of_base) store_count(before, *item->base);
      if (use && before != nullptr && after != nullptr) use(*item, *before, *after);
    }
  }
} catch (const os::Interrupted&) {
  run.complete = false;
}

/// What the hot code looks like says nothing of a rise in memory or in a counter alone.
bool bears_on(const Case& item, const Note& found) {
  const bool only_counts =
      item.verdict() == Verdict::regressed && item.base && !item.has_note(NoteCode::slower);
  return !only_counts ||
         (found.code != NoteCode::same_code && found.code != NoteCode::changed_code);
}

/// The CPU cases whose `size` is above 0.
std::vector<Case*> worst_in_turns(Run& run, double (*size)(const Case&)) {
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    if (item.info.machine.gpu.empty() && size(item) > 0) cases.push_back(&item);
  }
  std::ranges::stable_sort(cases, {}, [&](const Case* item) { return -size(*item); });
  std::map<std::string, int> families;
  std::map<std::pair<std::string, std::string>, int> variants;
  std::map<const Case*, std::pair<int, int>> turns;
  for (const Case* item : cases) {
    const int of_variant = variants[{item->info.family, item->info.variant}]++;
    turns[item] = {of_variant, of_variant == 0 ? families[item->info.family]++ : 0};
  }
  std::ranges::stable_sort(cases, {}, [&](const Case* item) { return turns[item]; });
  return cases;
}

}  // namespace

void count_instructions(const sampling::Experiment& experiment, Run& run, const Context& context) {
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    if (item.head.measured()) cases.push_back(&item);
  }
  if (context.is_watched && run.complete) context.tell("Counting the instructions");
  profile(experiment, cases, HeldAgainst::base, run, sampling::forever, {});
}

std::vector<Explained> add_causes(const sampling::Experiment& experiment,
                                  const std::vector<Case*>& cases, HeldAgainst against, Run& run,
                                  double seconds) {
  std::vector<Explained> explained;
  const double started = os::now();
  const Path root = experiment.head().sources.value_or("");
  const auto explain_one = [&](Case& item, const Profile& before, const Profile& after) {
    if (os::now() > started + 0.9 * seconds) return;
    auto later = std::async(std::launch::async, causes::disassemble, std::cref(before), root);
    causes::Code is = causes::disassemble(after, root);
    causes::Code was = later.get();
    auto [notes, places] = causes::name_causes(was, is, against);
    std::erase_if(notes, [&](const Note& found) { return !bears_on(item, found); });
    // Alone, the advice to add -g would have no cause to refer to.
    if (!notes.empty() && notes[0].code == NoteCode::no_debug_information) notes.clear();
    for (const Note& found : notes) {
      if (!item.has_note(found.code)) item.assessment.notes.push_back(found);
    }
    explained.push_back({std::move(was), std::move(is), std::move(places)});
  };
  profile(experiment, cases, against, run, started + 0.6 * seconds, explain_one);
  return explained;
}

std::vector<Case*> worst_regressions(Run& run) {
  return worst_in_turns(run, [](const Case& item) {
    const auto& change = item.assessment.change;
    return item.verdict() == Verdict::regressed && change ? change->ratio.value : 0;
  });
}

std::vector<Case*> worst_overheads(Run& run) {
  return worst_in_turns(run, [](const Case& item) {
    if (!item.head.measured() || !item.head.overhead) return 0.0;
    const bool over = item.assessment.budget.value_or(Budget()).status == BudgetStatus::over;
    const bool costly = item.info.starred && item.head.overhead->low >= plain_ratio;
    return over || costly ? item.head.overhead->value : 0;
  });
}

}  // namespace tare::workflows
