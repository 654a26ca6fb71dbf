#include "cli/profiling.hpp"

#include <algorithm>
#include <future>

#include "causes/callgrind.hpp"
#include "causes/causes.hpp"
#include "formats/run_file.hpp"
#include "os/interrupt.hpp"
#include "report/terminal.hpp"

namespace tare::cli {
namespace {

using Profiles = std::map<std::string, measure::Profiled>;

/// The base's and the head's. Counts do not depend on the load, so both run at once.
std::pair<Profiles, Profiles> profile_both(const Counted& suite, const std::vector<Case*>& cases,
                                           double deadline) {
  std::vector<std::string> names;
  for (const Case* item : cases) {
    if (item->suite == suite.plan.suite) names.push_back(item->name);
  }
  auto base = std::async(std::launch::async, [&] {
    return suite.base == nullptr
               ? Profiles()
               : measure::profile_cases(*suite.base, *suite.base_plan, names, deadline);
  });
  Profiles head = measure::profile_cases(suite.head, suite.plan, names, deadline);
  return {base.get(), std::move(head)};
}

/// Stores the count, or notes why there is none. Returns the profile, or null.
const measure::Profile* take_count(const Profiles& profiles, Case& item, Measurements& side) {
  const auto found = profiles.find(item.name);
  if (found == profiles.end()) return nullptr;
  const auto& [profile, failure] = found->second;
  if (profile) {
    side.instructions = results::rounded(profile->instructions, 8);
    return &*profile;
  }
  if (!item.has_note("no-instructions")) {
    item.notes.push_back(
        {"no-instructions",
         (&side == &item ? "no instruction count: " : "no instruction count in the base: ") +
             failure});
  }
  return nullptr;
}

bool valgrind_is_there(Run& run) {
  const std::optional<Note> note = measure::lacks_valgrind();
  if (note) run.note_once(*note);
  return !note;
}

}  // namespace

std::vector<Counted> counted_suites(const Duel& duel) {
  std::vector<Counted> suites;
  for (const Duel::Match& match : duel.matches())
    suites.push_back({*match.head, match.plan, match.base, &match.base_plan});
  return suites;
}

void count_instructions(const std::vector<Counted>& suites, Run& run, const Console& console) try {
  if (!run.complete || !valgrind_is_there(run)) return;
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    if (item.outcome == Outcome::measured) cases.push_back(&item);
  }
  for (const Counted& suite : suites) {
    if (console.progress)
      console.err << "Counting the instructions of " << report::printable(suite.plan.suite) << '\n';
    const auto [base, head] = profile_both(suite, cases, std::numeric_limits<double>::infinity());
    for (Case* item : cases) {
      if (item->suite != suite.plan.suite) continue;
      take_count(head, *item, *item);
      if (item->base) take_count(base, *item, *item->base);
    }
  }
} catch (const measure::Interrupted&) {
  run.complete = false;
}

std::vector<CodeOfBoth> add_causes(const Duel& duel, const std::vector<Case*>& cases, Run& run,
                                   double seconds) {
  std::vector<CodeOfBoth> explained;
  const double started = measure::now();
  try {
    if (cases.empty() || !run.complete || !valgrind_is_there(run)) return explained;
    for (const Counted& suite : counted_suites(duel)) {
      const auto [base, head] = profile_both(suite, cases, started + 0.75 * seconds);
      for (Case* item : cases) {
        if (item->suite != suite.plan.suite || !item->base ||
            measure::now() > started + 0.95 * seconds)
          continue;
        const measure::Profile* const before = take_count(base, *item, *item->base);
        const measure::Profile* const after = take_count(head, *item, *item);
        if (before == nullptr || after == nullptr) continue;
        const auto& [was, is] =
            explained.emplace_back(explain::disassemble(*before), explain::disassemble(*after));
        for (const Note& note : explain::causes(was, is)) {
          if (!item->has_note(note.code)) item->notes.push_back(note);
        }
      }
    }
  } catch (const measure::Interrupted&) {
    run.complete = false;
  }
  return explained;
}

std::vector<Case*> worst_regressions(Run& run) {
  std::vector<Case*> cases;
  for (Case& item : run.cases) {
    if (item.verdict == Verdict::regressed && item.change && item.machine.gpu.empty())
      cases.push_back(&item);
  }
  std::stable_sort(cases.begin(), cases.end(), [](const Case* a, const Case* b) {
    return a->change->ratio.value > b->change->ratio.value;
  });
  std::map<std::string, int> families;
  std::map<std::pair<std::string, std::string>, int> variants;
  std::map<const Case*, std::pair<int, int>> turns;
  for (const Case* item : cases) {
    const int of_variant = variants[{item->family, item->variant}]++;
    turns[item] = {of_variant, of_variant == 0 ? families[item->family]++ : 0};
  }
  std::stable_sort(cases.begin(), cases.end(),
                   [&](const Case* a, const Case* b) { return turns[a] < turns[b]; });
  return cases;
}

}  // namespace tare::cli
