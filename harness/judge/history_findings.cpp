#include "judge/history_findings.hpp"

#include <cmath>
#include <set>
#include <span>

namespace tare::judge {
namespace {

constexpr int steps_that_vouch = 3;

/// Where a change may have entered. Place 2n is the arrival of commit n, and 2n + 1 lies between
/// two runs of that commit.
struct Window {
  std::size_t last_before = 0;  ///< Runs.
  std::size_t first_after = 0;
  std::size_t from = 0;  ///< Places.
  std::size_t to = 0;

  bool meets(const Window& other) const { return from <= other.to && other.from <= to; }

  void narrow_to(const Window& other) {
    if (other.from > from) std::tie(from, last_before) = std::pair(other.from, other.last_before);
    if (other.to < to) std::tie(to, first_after) = std::pair(other.to, other.first_after);
  }
};

struct Step {
  Move move;
  const CaseInfo* info;
  Window best;
  Window likely;
  Window possible;
};

double level_at(const Series& series, std::size_t run) {
  for (const auto& [first, last, from, to] : series.levels) {
    if (run == last) return to;
    if (first <= run && run < last) return from;
  }
  return series.values.back();
}

std::vector<Step> steps_of(const History& history, bool of_stopped) {
  const std::vector<std::size_t> commits = commit_numbers(history.runs);
  std::vector<Step> steps;
  for (std::size_t k = 0; k != history.series.size(); ++k) {
    const Series& series = history.series[k];
    const Case& item = history.standing.cases[k];
    if (item.has_note(NoteCode::class_stopped) != of_stopped) continue;
    const auto window = [&](statistics::Span span) {
      const std::size_t before = series.run_before(span.first);
      const std::size_t from = 2 * commits[before] + 2;
      const std::size_t to = 2 * commits[span.last];
      return from > to ? Window{before, span.last, to + 1, to + 1}
                       : Window{before, span.last, from, to};
    };
    for (const auto& [index, ratio, likely, possible] : series.steps) {
      const Move move{k, ratio, level_at(series, series.run_before(index)),
                      level_at(series, index)};
      steps.push_back({move, &item.info, window({index, index}), window(likely), window(possible)});
    }
  }
  return steps;
}

/// Steps with one best window.
using Pile = std::vector<Step>;

/// Makes a finding of `seed`, and takes into it the steps of the `others` that belong there.
HistoryFinding gather(const Pile& seed, std::span<Pile> others) {
  const Window& centre = seed[0].best;
  Window window = seed[0].likely;
  HistoryFinding finding;
  std::map<MachineClass, int> of_class;
  std::set<std::string_view> names;
  std::set<std::size_t> series;
  const auto take = [&](const Step& step) {
    finding.moves.push_back(step.move);
    series.insert(step.move.series);
    if (step.likely.meets(centre) && step.likely.meets(window)) window.narrow_to(step.likely);
  };
  for (const Step& step : seed) {
    take(step);
    ++of_class[step.info->machine];
    names.insert(step.info->name);
  }
  for (Pile& pile : others) {
    std::erase_if(pile, [&](const Step& step) {
      const bool belongs =
          step.possible.meets(centre) && step.possible.meets(window) &&
          !series.contains(step.move.series) &&
          (names.contains(step.info->name) || of_class[step.info->machine] >= steps_that_vouch);
      if (belongs) take(step);
      return belongs;
    });
  }
  finding.last_before = window.last_before;
  finding.first_after = window.first_after;
  return finding;
}

void add_steps(const History& history, bool of_stopped, std::vector<HistoryFinding>& findings) {
  std::map<std::pair<std::size_t, std::size_t>, Pile> by_window;
  for (const Step& step : steps_of(history, of_stopped))
    by_window[{step.best.from, step.best.to}].push_back(step);
  std::vector<Pile> piles;
  piles.reserve(by_window.size());
  for (auto& [window, pile] : by_window) piles.push_back(std::move(pile));
  std::ranges::stable_sort(piles, {}, [](const Pile& pile) {
    return std::pair(-std::ssize(pile), pile[0].best.to - pile[0].best.from);
  });
  std::map<std::pair<std::string, std::string>, std::size_t> by_commits;
  for (auto pile = piles.begin(); pile != piles.end(); ++pile) {
    if (pile->empty()) continue;
    HistoryFinding finding = gather(*pile, {pile + 1, piles.end()});
    // Runs without dates follow each other class by class, so each class meets a commit anew.
    const std::pair ends(commit_key(history.runs[finding.last_before].commit),
                         commit_key(history.runs[finding.first_after].commit));
    const auto [place, is_new] = by_commits.try_emplace(ends, findings.size());
    if (is_new || ends.first == ends.second || !history.runs[finding.first_after].date.empty()) {
      findings.push_back(std::move(finding));
    } else {
      std::ranges::copy(finding.moves, std::back_inserter(findings[place->second].moves));
    }
  }
}

/// A drift has no one commit, so all share a finding.
void add_drifts(const History& history, bool of_stopped, std::vector<HistoryFinding>& findings) {
  HistoryFinding finding{history.runs.size(), 0, true};
  for (std::size_t k = 0; k != history.series.size(); ++k) {
    const Series& series = history.series[k];
    if (!series.drift || history.standing.cases[k].has_note(NoteCode::class_stopped) != of_stopped)
      continue;
    // Its steps are not part of it, so the level that it led to is only reckoned.
    const auto [index, ratio, likely, possible] = *series.drift;
    const bool starts_with_jump =
        index != series.runs.front() &&
        std::ranges::count(series.steps, index, &statistics::Shift::index) == 0;
    const double before = level_at(series, starts_with_jump ? series.run_before(index) : index);
    const bool inverted = series.is_inverted(history.standing.metric);
    finding.moves.push_back(
        {k, ratio, before, rounded(inverted ? before / ratio : before * ratio, 5)});
    finding.last_before = std::min(finding.last_before, index);
    finding.first_after = std::max(finding.first_after, series.runs.back());
  }
  if (!finding.moves.empty()) findings.push_back(finding);
}

}  // namespace

std::vector<HistoryFinding> findings_of(const History& history,
                                        const std::vector<HistoryFinding>& known) {
  std::vector<HistoryFinding> findings;
  for (const HistoryFinding& one : known) {
    const auto same = std::ranges::find_if(findings, [&](const HistoryFinding& other) {
      return other.last_before == one.last_before && other.first_after == one.first_after &&
             other.is_failure == one.is_failure;
    });
    same == findings.end() ? findings.push_back(one) : same->moves.push_back(one.moves.at(0));
  }
  for (const bool of_stopped : {false, true}) {
    add_steps(history, of_stopped, findings);
    add_drifts(history, of_stopped, findings);
  }
  for (HistoryFinding& finding : findings) {
    std::ranges::stable_sort(finding.moves, {}, [&](const Move& move) {
      return std::tuple(!history.stands(move), move.ratio < 1, -std::abs(std::log(move.ratio)));
    });
  }
  std::ranges::stable_sort(findings, {}, [&](const HistoryFinding& finding) {
    const Move& worst = finding.moves[0];
    // A step that was mostly undone counts only for what is left of it.
    const auto& left = history.standing.cases[worst.series].assessment.change;
    const double harm =
        history.stands(worst) && left ? std::min(worst.ratio, left->ratio.value) : 0;
    const bool is_lasting_gain =
        worst.ratio < 1 && history.standing.cases[worst.series].verdict() == Verdict::improved;
    return std::tuple(history.is_of_stopped_class(finding), !finding.is_failure, -harm,
                      !is_lasting_gain, history.runs.size() - finding.first_after);
  });
  return findings;
}

}  // namespace tare::judge
