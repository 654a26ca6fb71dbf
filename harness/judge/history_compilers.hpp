// A new compiler starts a new machine class, in which each case has no past. This holds it against
// the class that it took over from, so that a plain slowdown cannot enter that way.
#pragma once

#include "model/history.hpp"

namespace tare::judge {

/// Changes the verdicts of those cases, and returns a finding for each that has regressed.
std::vector<HistoryFinding> judge_new_compilers(History& history);

}  // namespace tare::judge
