// What `compare` would say on this machine, found by replaying a suite's comparison with itself.
#pragma once

#include "judge/policy.hpp"
#include "model/summaries.hpp"

namespace tare::judge {

/// Adds one comparison of a suite with itself, in which no case stopped early. Each case is judged
/// launch by launch as `compare` would: as it is, and with the head's times scaled by each
/// slowdown.
void add_round(Calibration& calibration, const std::vector<Case>& round, const Policy& policy);

}  // namespace tare::judge
