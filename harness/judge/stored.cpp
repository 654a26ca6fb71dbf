#include "judge/stored.hpp"

#include <cmath>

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

/// Another machine moves many cases, each by its own amount. Returns the largest slowdown that one
/// would explain, going by how the cases have moved. Public reports of the same sources from
/// changing CI machines gave the numbers.
double slowdown_by_machine(const std::vector<Case>& cases) {
  constexpr std::size_t fewest_cases = 8;
  constexpr double steady = 1.03;
  constexpr double outstanding = 10;  // Times the move of an eighth of the cases, in logarithms.
  constexpr double most = 5;
  std::size_t slower = 0;
  std::vector<double> other_moves;
  for (const Case& item : cases) {
    const auto& change = item.assessment.change;
    if (!change || change->basis != Basis::time) continue;
    if (item.has_note(NoteCode::slower)) {
      ++slower;
    } else {
      other_moves.push_back(std::max(change->ratio.value, 1 / change->ratio.value));
    }
  }
  if (slower + other_moves.size() < fewest_cases) return 1;
  if (slower > other_moves.size()) return most;
  std::ranges::sort(other_moves, std::greater());
  const double move = other_moves[std::max<std::size_t>(2, other_moves.size() / 8)];
  return move <= steady ? 1 : std::min(std::pow(move, outstanding), most);
}

void doubt_what_a_machine_explains(std::vector<Case>& cases) {
  const double explained = slowdown_by_machine(cases);
  for (Case& item : cases) {
    Assessment& result = item.assessment;
    if (!item.has_note(NoteCode::slower) || result.change->basis != Basis::time ||
        result.change->ratio.value >= explained ||
        std::ranges::any_of(result.notes, [](const Note& each) { return each.is(count_rose); }))
      continue;
    result.verdict = result.budget && result.budget->status == BudgetStatus::over
                         ? Verdict::over_budget
                         : Verdict::inconclusive;
    *std::ranges::find(result.notes, NoteCode::slower, &Note::code) =
        note(NoteCode::moved_with_others);
  }
}

}  // namespace

std::vector<Case> compare_stored(Run base, Run head, Policy policy) {
  for (Run* run : {&base, &head}) {
    std::erase_if(run->cases,
                  [](const Case& item) { return item.head.outcome == Outcome::missing; });
  }
  Renames suffixes;
  suffixes.join_settings(flat_names_of(base.cases), flat_names_of(head.cases));
  suffixes.apply(base.cases);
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
  if (!policy.gate_time && (head.metric.is_time() || head.metric.higher_is_better))
    doubt_what_a_machine_explains(head.cases);
  return std::move(head.cases);
}

}  // namespace tare::judge
