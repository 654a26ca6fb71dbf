#include "changes/loose.hpp"

#include <algorithm>

namespace tare::changes {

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
  for (const PieceId id : entered) {
    const Piece& piece = graph.pieces[id];
    const ElfTables& tables = graph.files[piece.file].tables;
    const Instructions read = tables.instructions_in(piece);
    const std::uint64_t alignment = tables.section_at(piece.start)->alignment;
    programs::LooseFunction function{piece.start, piece.size(),
                                     std::min({read.alignment, alignment, programs::cache_line}),
                                     read.hash};
    for (const Operand& operand : read.operands) {
      if (operand.field == Operand::no_field) continue;
      function.distances.push_back(piece.start + operand.field);
      if (operand.is_branch && operand.bytes == 0)
        calls[{piece.file, operand.address}].push_back(function.distances.back());
    }
    const bool loader_edits_it =
        tables.pointers.lower_bound(piece.start) != tables.pointers.lower_bound(piece.end);
    // On Arm, the rest of the file keeps its place within the page.
    const bool place_matters = tables.machine == programs::Machine::arm64 ||
                               (read.has_loop && function.alignment < programs::cache_line);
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
