// What `tare history` finds in many runs. docs/history.md lists the fields. Every index of a run is
// into `History::runs`.
#pragma once

#include "model/run.hpp"
#include "statistics/change_points.hpp"

namespace tare {

/// One result file.
struct Source {
  std::string file;
  std::string date;  ///< The commit's, or else the run's.
  std::string commit;
  std::string subject = {};
  std::string parent = {};  ///< The commit's first, if git knows it.
};

/// The same for each way to spell one commit: a hash may be cut short at any length from 7.
inline std::string commit_key(const std::string& commit) {
  const bool is_hash = commit.find_first_not_of("0123456789abcdef") == std::string::npos &&
                       commit.find_first_not_of("0123456789") != std::string::npos;
  return is_hash ? commit.substr(0, 7) : commit;
}

/// A hash's first ten digits. Any other name stays whole.
inline std::string short_commit(const std::string& commit) {
  const std::size_t end = std::min(commit.find_first_not_of("0123456789abcdef"), commit.size());
  return end < 20 ? commit : commit.substr(0, 10) + commit.substr(end);
}

/// One case on one machine class, over the runs.
struct Series {
  Basis basis = Basis::time;  ///< Whether the values are overheads, or those of the run's metric.
  std::vector<std::size_t> runs;
  std::vector<double> values;
  std::vector<statistics::Stretch> levels;
  std::vector<statistics::Shift> steps;  ///< Above 1 is worse, for every metric.
  std::optional<statistics::Shift> drift;

  /// Whether a rise in its values is for the better. An overhead's never is.
  bool is_inverted(const Metric& metric) const {
    return metric.higher_is_better && basis == Basis::time;
  }

  /// The run before `run`, which is one of its own and not the first.
  std::size_t run_before(std::size_t run) const {
    return *(std::max(std::ranges::lower_bound(runs, run), runs.begin() + 1) - 1);
  }
};

/// A step or a drift of one series.
struct Move {
  std::size_t series = 0;
  double ratio = 1;
  double before = 0;  ///< The fitted levels.
  double after = 0;
};

/// A commit or a range of commits, with the cases that moved there.
struct HistoryFinding {
  std::size_t last_before = 0;  ///< The last run that is known to be at the old level.
  std::size_t first_after = 0;  ///< The first that is known to be at the new one.
  bool is_drift = false;
  std::vector<Move> moves = {};  ///< Worst first.
  bool is_failure = false;  ///< Its cases have failed ever since. Each move has their last level.
};

struct History {
  std::vector<Source> runs;  ///< Oldest first.
  /// Each case as it stands, once for each machine class. Its change is against an earlier level.
  Run standing;
  std::vector<Series> series;            ///< One for each of those cases.
  std::vector<HistoryFinding> findings;  ///< Those that matter most first.
  std::string commit_url;                ///< A commit's page, with {} in the place of the commit.

  /// The machine classes of the cases, in order of first appearance.
  std::vector<MachineClass> classes() const {
    std::vector<MachineClass> found;
    for (const Case& item : standing.cases) {
      if (std::ranges::count(found, item.info.machine) == 0) found.push_back(item.info.machine);
    }
    return found;
  }

  /// Whether the move was for the worse, and its case is still regressed or failing.
  bool stands(const Move& move) const {
    return standing.cases[move.series].verdict() ==
               (move.ratio == 1 ? Verdict::failed : Verdict::regressed) &&
           move.ratio >= 1;
  }

  /// Whether it is of machine classes that no longer run. A finding is never of both kinds.
  bool is_of_stopped_class(const HistoryFinding& finding) const {
    return standing.cases[finding.moves[0].series].has_note(NoteCode::class_stopped);
  }
};

/// For each run, the number of its commit, counted from 0 in the order of the runs. A run that
/// names no commit has a number of its own.
std::vector<std::size_t> commit_numbers(const std::vector<Source>& runs);

/// Such as "run 25 (2025-01-26, commit 1a2b3c4d5e)", for the index 24.
std::string name_run(std::size_t index, const std::vector<Source>& runs);

}  // namespace tare
