// Gathers the steps of many cases by the commit at which they happened.
#pragma once

#include "model/history.hpp"

namespace tare::judge {

/// Every step and drift of the judged series is in one finding. First come those that left a case
/// regressed, worst first; then lasting gains and then the others, latest first; then those of
/// classes that have stopped.
///
/// Noise puts some of one commit's steps a run or two off, and another machine class may not have
/// measured that commit at all. So the commit with the most steps also takes those that could
/// lie there: of the same case, or of a class in which three others stepped there.
/// The `known` findings, of one case each, join them.
std::vector<HistoryFinding> findings_of(const History& history,
                                        const std::vector<HistoryFinding>& known = {});

}  // namespace tare::judge
