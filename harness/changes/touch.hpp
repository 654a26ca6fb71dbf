// Decides which cases a change touches, from the two sides' graphs and from the functions that each
// case executed. A case is untouched only if no way is left by which the change could reach it.
#pragma once

#include <set>
#include <span>

#include "changes/graph.hpp"

namespace tare::changes {

/// Whether any of its code asks the C or C++ library for a file, a plug-in or another program.
bool may_use_files(const Graph& graph);

/// How one side differs from the other. Each list has an entry for each of its pieces.
struct Difference {
  std::vector<bool> is_edited;  ///< The other side lacks the piece, or has other bytes in it.
  /// By `Strictness`: it is edited, or it uses data that is, through any number of pointers.
  std::array<std::vector<bool>, 2> differs;
  /// It differs, or has a path of calls and pointers to a function that does.
  std::vector<bool> may_differ;
};

Difference difference_of(const Graph& own, const Graph& other);

/// Some cases that ran together, and the functions that they entered.
struct Stage {
  std::vector<std::size_t> cases;  ///< Empty for the program's start.
  std::vector<PieceId> entered;
};

/// The cases that the change leaves alone on this side. `stages` are in the order in which they
/// ran. Throws Opaque if the change reaches all of them.
std::set<std::size_t> untouched_cases(const Graph& graph, const Difference& difference,
                                      std::span<const Stage> stages);

}  // namespace tare::changes
