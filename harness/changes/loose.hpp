// Finds the functions whose place in a cache line may matter, and that can safely be moved.
#pragma once

#include <set>

#include "changes/graph.hpp"
#include "programs/loose_functions.hpp"

namespace tare::changes {

/// For each file of the graph, those of the `entered` functions that have a loop, and that are not
/// aligned to a whole line. On Arm, all of them.
std::vector<std::vector<programs::LooseFunction>> loose_among(const std::set<PieceId>& entered,
                                                              const Graph& graph);

}  // namespace tare::changes
