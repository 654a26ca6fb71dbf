// What `tare history` finds in many runs. docs/history.md lists the fields.
#pragma once

#include "model/run.hpp"
#include "statistics/change_points.hpp"

namespace tare {

/// One result file.
struct Source {
  std::string file;
  std::string date;  ///< The commit's, or else the run's.
  std::string commit;
};

/// One case on one machine class, over the runs. Every index is into `History::runs`.
struct Series {
  Basis basis = Basis::time;  ///< Whether the values are overheads, or those of the run's metric.
  std::vector<std::size_t> runs;
  std::vector<double> values;
  std::vector<statistics::Stretch> levels;
  std::vector<statistics::Shift> steps;  ///< Above 1 is worse, for every metric.
  std::optional<statistics::Shift> drift;
};

struct History {
  std::vector<Source> runs;  ///< Oldest first.
  /// Each case as it stands, once for each machine class. Its change is against an earlier level.
  Run standing;
  std::vector<Series> series;  ///< One for each of those cases.

  /// The machine classes of the cases, in order of first appearance.
  std::vector<Machine> classes() const {
    std::vector<Machine> found;
    for (const Case& item : standing.cases) {
      if (std::ranges::count(found, item.info.machine) == 0) found.push_back(item.info.machine);
    }
    return found;
  }
};

}  // namespace tare
