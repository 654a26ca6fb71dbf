#include "workflows/renaming.hpp"

#include "formats/rule_files.hpp"

namespace tare::workflows {
namespace {

constexpr std::ptrdiff_t most_suggestions = 5;

struct Turnover {
  std::vector<CaseInfo> lost;
  std::vector<CaseInfo> gained;
};

void suggest(const Turnover& cases, const std::vector<CaseInfo>& kept, const Judging& judging,
             Notes& notes) {
  for (const Rename& entry : likely_renames(cases.lost, cases.gained, kept)) {
    if (std::ranges::count(notes, NoteCode::maybe_renamed, &Note::code) >= most_suggestions) return;
    add_once(notes, note(NoteCode::maybe_renamed, formats::to_json(entry),
                         judging.renamed_file().string()));
  }
}

}  // namespace

void suggest_renames(Run& run, const Judging& judging) {
  if (run.count(Verdict::missing) == 0) return;
  Turnover cases;
  std::vector<CaseInfo> kept;
  for (const Case& item : run.cases) {
    // A new case may be over its budget, and then has that verdict.
    const bool is_new = item.head.measured() && !item.base && !item.assessment.change &&
                        !is_cleared(item.verdict()) && !item.has_note(NoteCode::not_compared);
    (item.verdict() == Verdict::missing ? cases.lost
     : is_new                           ? cases.gained
                                        : kept)
        .push_back(item.info);
  }
  suggest(cases, kept, judging, run.notes);
}

void suggest_renames(History& history, const Judging& judging) {
  const std::vector<std::size_t> commits = commit_numbers(history.runs);
  for (const MachineClass& machine : history.classes()) {
    std::set<std::size_t> measured;  // The commits of this class.
    std::vector<std::size_t> own;
    for (std::size_t k = 0; k != history.series.size(); ++k) {
      const Case& item = history.standing.cases[k];
      if (item.info.machine != machine || item.has_note(NoteCode::class_stopped)) continue;
      own.push_back(k);
      for (const std::size_t run : history.series[k].runs) measured.insert(commits[run]);
    }
    // By the commit at which they went or came, the latest first.
    std::map<std::size_t, Turnover, std::greater<>> turnovers;
    std::vector<CaseInfo> kept;
    for (const std::size_t k : own) {
      const CaseInfo& info = history.standing.cases[k].info;
      const auto next = measured.upper_bound(commits[history.series[k].runs.back()]);
      (next == measured.end() ? kept : turnovers[*next].lost).push_back(info);
      turnovers[commits[history.series[k].runs.front()]].gained.push_back(info);
    }
    for (const auto& [commit, cases] : turnovers)
      suggest(cases, kept, judging, history.standing.notes);
  }
}

}  // namespace tare::workflows
