#include "changes/loose.hpp"

#include <algorithm>

namespace tare::changes {
namespace {

/// On Arm, the start-up code aligns its whole section to a line, so that says nothing of a
/// function. Most functions start a line only if the compiler was asked for that.
std::uint64_t alignment_on_arm(const std::set<PieceId>& entered, const Graph& graph) {
  const auto starts_line = [&](PieceId id) {
    return graph.pieces[id].start % programs::cache_line == 0;
  };
  const auto aligned = static_cast<std::size_t>(std::ranges::count_if(entered, starts_line));
  return 2 * aligned > entered.size() ? programs::cache_line : 16;
}

}  // namespace

std::vector<std::vector<programs::LooseFunction>> loose_among(const std::set<PieceId>& entered,
                                                              const Graph& graph) {
  std::vector<bool> is_entered_within(graph.pieces.size());
  for (const Piece& piece : graph.pieces) {
    for (const auto [target, link] : piece.edges) {
      if (link == Link::use) is_entered_within[target] = true;
    }
  }
  std::vector<std::vector<programs::LooseFunction>> loose(graph.files.size());
  // By the file and the address that they lead to.
  std::map<std::pair<std::size_t, std::uint64_t>, std::vector<std::uint64_t>> calls;
  const std::uint64_t on_arm = alignment_on_arm(entered, graph);
  for (const PieceId id : entered) {
    const Piece& piece = graph.pieces[id];
    const ElfTables& tables = graph.files[piece.file].tables;
    const Instructions read = tables.instructions_in(piece);
    const bool is_arm = tables.machine == programs::Machine::arm64;
    const std::uint64_t alignment =
        is_arm ? on_arm : std::min(read.alignment, tables.section_at(piece.start)->alignment);
    programs::LooseFunction function{piece.start, piece.size(), alignment, read.hash};
    for (const Operand& operand : read.operands) {
      if (operand.field == Operand::no_field) continue;
      function.distances.push_back(piece.start + operand.field);
      if (operand.is_branch && operand.bytes == 0)
        calls[{piece.file, operand.address}].push_back(function.distances.back());
    }
    const bool loader_edits_it =
        tables.pointers.lower_bound(piece.start) != tables.pointers.lower_bound(piece.end);
    // On Arm, the rest of the file keeps its place within the page.
    const bool place_matters =
        is_arm || (read.has_loop && function.alignment < programs::cache_line);
    if (place_matters && !read.is_pinned && !is_entered_within[id] && !loader_edits_it &&
        function.size >= programs::jump_size(tables.machine))
      loose[piece.file].push_back(std::move(function));
  }
  for (std::size_t file = 0; file != loose.size(); ++file) {
    for (programs::LooseFunction& function : loose[file])
      function.calls = calls[{file, function.start}];
  }
  return loose;
}

}  // namespace tare::changes
