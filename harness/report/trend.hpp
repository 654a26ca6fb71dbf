// How a whole suite has fared over a history, as one number for each run.
#pragma once

#include "model/history.hpp"

namespace tare::report {

/// A chained index. From each run to the next, it moves by the geometric mean of the changes of the
/// cases that both have. So a case that comes or goes does not move it.
struct Trend {
  MachineClass machine;
  std::size_t cases = 0;
  std::vector<std::size_t> runs = {};
  std::vector<double> values = {};  ///< The first is 1, and above that is worse.
};

/// One for each machine class that still runs, and has two runs or more.
std::vector<Trend> trends_of(const History& history);

}  // namespace tare::report
