#include "workflows/counting.hpp"

#include <future>

#include "causes/callgrind.hpp"

namespace tare::workflows {
namespace {

void store_count(const std::map<std::string, causes::Counted>& counts, Case& item,
                 Observation& side, const char* which) {
  const auto found = counts.find(item.info.name);
  if (found == counts.end()) return;
  const auto& [instructions, failure] = found->second;
  if (instructions) {
    side.counts["instructions"] = rounded(*instructions, 8);
  } else if (!item.has_note(NoteCode::no_instructions)) {
    item.head.notes.push_back(note(NoteCode::no_instructions, which, failure));
  }
}

}  // namespace

void count_instructions(const sampling::Experiment& experiment, Run& run, const Context& context) {
  if (!run.complete) return;
  if (context.is_watched) context.tell("Counting the instructions");
  if (!causes::has_valgrind()) return add_once(run.notes, note(NoteCode::no_valgrind));
  for (const sampling::Experiment::Suite& suite : experiment.suites()) {
    std::vector<Case*> cases;
    std::vector<std::string> names;
    for (Case& item : run.cases) {
      // Callgrind runs one thread at a time, so what it counts is mostly the others' waiting.
      if (!item.head.measured() || item.head.cores != 0 ||
          item.info.suite != suite.head.program->name)
        continue;
      cases.push_back(&item);
      names.push_back(item.info.name);
    }
    // Counts do not depend on the load, so both sides run at once.
    auto later =
        std::async(std::launch::async, [&] { return causes::count_cases(suite.base, names); });
    const auto head = causes::count_cases(suite.head, names);
    const auto base = later.get();
    for (Case* item : cases) {
      store_count(head, *item, item->head, "");
      if (item->base) store_count(base, *item, *item->base, " in the base");
    }
  }
}

}  // namespace tare::workflows
