#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sampling/sampler.hpp"

namespace tare::measure {

struct Schedule {
  std::optional<double> total_seconds;  ///< For all suites together.
  std::optional<double> suite_seconds;  ///< For each.
  /// The least time from one launch of a suite to its next. When few cases are left, a launch takes
  /// milliseconds, and without this one burst of noise could cover enough of them to convict.
  double spacing_seconds = 0.1;
};

/// Launches until every case is decided or time is up, giving the next turn to the suite that has
/// had the least time. Calls `tick` between cases. Returns false if it was interrupted.
bool run_schedule(std::vector<Sampler>& samplers, const Schedule& schedule,
                  const std::function<void()>& tick);

}  // namespace tare::measure
