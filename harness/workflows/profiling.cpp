#include "workflows/profiling.hpp"

#include <future>

#include "causes/callgrind.hpp"
#include "causes/causes.hpp"
#include "os/interrupt.hpp"

namespace tare::workflows {
namespace {

using causes::Profile;
using causes::Profiles;

/// Stores the count, or notes why there is none. Returns the profile, or null.
const Profile* take_count(const Profiles& profiles, Case& item, Observation& side) {
  const auto found = profiles.find(item.info.name);
  if (found == profiles.end()) return nullptr;
  const auto& [profile, failure] = found->second;
  if (profile) {
    side.counts["instructions"] = rounded(profile->instructions, 8);
  } else if (!item.has_note(NoteCode::no_instructions)) {
    const Note why =
        note(NoteCode::no_instructions, &side == &item.head ? "" : " in the base", failure);
    (item.verdict() ? item.assessment.notes : item.head.notes).push_back(why);
  }
  return profile ? &*profile : nullptr;
}

/// Counts the instructions of these cases, and hands `use` each whose base and head both have a
/// profile.
void profile(const sampling::Experiment& experiment, const std::vector<Case*>& cases, Run& run,
             double deadline,
             const std::function<void(Case&, const Profile&, const Profile&)>& use) try {
  const auto runs_whole = [](auto& suite) { return suite.head.program->framework->runs_whole; };
  if (cases.empty() || !run.complete || std::ranges::all_of(experiment.suites(), runs_whole))
    return;
  if (!causes::has_valgrind()) return add_once(run.notes, note(NoteCode::no_valgrind));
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
    auto later = std::async(std::launch::async,
                            [&] { return causes::profile_cases(suite.base, names, deadline); });
    const Profiles head = causes::profile_cases(suite.head, names, deadline);
    const Profiles base = later.get();
    for (Case* item : own) {
      const Profile* const after = take_count(head, *item, item->head);
      const Profile* const before = item->base ? take_count(base, *item, *item->base) : nullptr;
      if (use && before != nullptr && after != nullptr) use(*item, *before, *after);
    }
  }
} catch (const os::Interrupted&) {
  run.complete = false;
}

}  // namespace

void count_instructions(const sampling::Experiment& experiment, Run& run, const Context& context) {
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    if (item.head.measured()) cases.push_back(&item);
  }
  if (context.hooks.progress && run.complete) context.tell("Counting the instructions");
  profile(experiment, cases, run, sampling::forever, {});
}

std::vector<CodeOfBoth> add_causes(const sampling::Experiment& experiment,
                                   const std::vector<Case*>& cases, Run& run, double seconds) {
  std::vector<CodeOfBoth> explained;
  const double started = os::now();
  profile(experiment, cases, run, started + 0.75 * seconds,
          [&](Case& item, auto& before, auto& after) {
            if (os::now() > started + 0.95 * seconds) return;
            const auto& [was, is] =
                explained.emplace_back(causes::disassemble(before), causes::disassemble(after));
            for (const Note& found : causes::name_causes(was, is)) {
              if (!item.has_note(found.code)) item.assessment.notes.push_back(found);
            }
          });
  return explained;
}

std::vector<Case*> worst_regressions(Run& run) {
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    const bool timed_here = item.assessment.change && item.info.machine.gpu.empty();
    if (item.verdict() == Verdict::regressed && timed_here) cases.push_back(&item);
  }
  std::ranges::stable_sort(cases, {},
                           [](const Case* item) { return -item->assessment.change->ratio.value; });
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

}  // namespace tare::workflows
