// Pass or fail. This is the only place where an exit status is chosen. The gate is stored with the
// result, and the terminal, the report and the CI jobs show it without deciding again.
#pragma once

#include <set>

#include "model/run.hpp"

namespace tare::judge {

/// What the user wants to fail on, beyond regressions, exceeded budgets and failed cases.
struct Strictness {
  std::set<std::string> fail_on = {};  ///< The words of --fail-on.
  bool require_gpu = false;
};

/// For a judged run, comparison or history.
Gate gate(const Run& run, const Strictness& strictness = {});

/// For a run that is to become a baseline. It may have regressed, but must be whole.
Gate baseline_gate(const Run& run, const Strictness& strictness);

/// For a calibration, from its last round and the number of cases that gave samples. Its false
/// alarms are a result and no failure.
Gate calibration_gate(const Run& last_round, std::size_t trials);

/// For a command that could not do its work. The `earlier` reasons follow, and an interruption
/// stays first.
Gate refusal(const std::exception& error, Gate earlier = {});
Gate interruption();

}  // namespace tare::judge
