#include "judge/stored.hpp"

#include "judge/assess.hpp"

namespace tare::judge {
namespace {

/// A case of Google Benchmark's or nvbench's may be in another program or file on each side. A name
/// that several of them share is matched only within its suite, or else by the model of its GPU.
void join_by_name(Run& base, const Run& head, bool and_gpu) {
  using Key = std::pair<std::string_view, std::string_view>;
  const auto key = [&](const Case& item) {
    return Key(item.info.name, and_gpu ? item.info.machine.gpu : std::string_view());
  };
  std::map<Key, std::pair<std::vector<Case*>, std::vector<const Case*>>> holders;
  for (Case& item : base.cases) holders[key(item)].first.push_back(&item);
  for (const Case& item : head.cases) holders[key(item)].second.push_back(&item);
  for (const auto& [name, sides] : holders) {
    const auto& [before, now] = sides;
    if (before.size() == 1 && now.size() == 1 && now[0]->info.variant.empty())
      before[0]->info.suite = now[0]->info.suite;
  }
}

}  // namespace

std::vector<Case> compare_stored(Run base, Run head, Policy policy) {
  for (Run* run : {&base, &head}) {
    std::erase_if(run->cases,
                  [](const Case& item) { return item.head.outcome == Outcome::missing; });
  }
  if (!head.cases.empty() && base.is_one_suite() && head.is_one_suite()) {
    for (Case& item : base.cases) item.info.suite = head.cases[0].info.suite;
  } else {
    for (const bool and_gpu : {false, true}) join_by_name(base, head, and_gpu);
  }
  std::map<std::pair<std::string_view, std::string_view>, const Case*> unmatched;
  for (const Case& item : base.cases) unmatched[{item.info.suite, item.info.name}] = &item;

  policy.tests = head.cases.size();
  for (Case& item : head.cases) {
    item = {std::move(item.info), std::move(item.head)};
    std::erase_if(item.head.notes, [](const Note& note) { return !note.is(observed); });
    const auto found = unmatched.extract({item.info.suite, item.info.name});
    if (!found) continue;
    const Observation& before = found.mapped()->head;
    if (before.measured()) {
      set_base(item, *found.mapped());
    } else if (item.head.measured()) {
      const std::string why = before.notes.empty() ? "not measured" : before.notes[0].message;
      item.head.notes.push_back(note(NoteCode::not_compared, "; in the base: " + why));
    }
  }
  for (const Case& item : base.cases) {
    const bool lost = item.head.measured() && unmatched.contains({item.info.suite, item.info.name});
    if (lost) head.cases.push_back(missing_case(item.info));
  }
  policy.against = Against::stored;
  policy.higher_is_better = head.metric.higher_is_better;
  policy.is_of_time = head.metric.is_time();
  assess_all(head.cases, policy);
  return std::move(head.cases);
}

}  // namespace tare::judge
