#include "changes/tracer.hpp"

#include <unistd.h>

namespace tare::changes {
namespace {

std::uint64_t in_whole_pages(std::uint64_t bytes) {
  const std::uint64_t page = getpagesize();
  return (bytes + page - 1) / page * page;
}

}  // namespace

Tracer::Tracer(const Graph& graph) : library_(os::open_own_library("libtare_trace.so")) {
  std::uint64_t offset = in_whole_pages(sizeof header());
  std::uint64_t size = offset;
  for (const File& file : graph.files) size += in_whole_pages(file.tables.code.size());
  if (library_.get() < 0) throw Opaque("libtare_trace.so is missing; install tare whole");
  if (graph.files.size() > std::tuple_size_v<decltype(header().codes)>)
    throw Opaque("it has too many libraries");
  shared_ = static_cast<char*>(memory_.emplace(size).start());

  std::vector<std::uint64_t> starts;  // Of each file's addresses in the shared memory.
  for (const File& file : graph.files) {
    const std::string_view bytes = file.tables.code_bytes;
    if (!file.tables.symbols.empty() && !bytes.empty()) {
      protocol::trace::Code& code = header().codes[header().count++];
      code.size = bytes.size();
      code.offset = offset;
      bytes.copy(shared_ + offset, bytes.size());
      offset += in_whole_pages(bytes.size());
    }
    starts.push_back(offset - in_whole_pages(bytes.size()) - file.tables.code.start);
  }
  for (PieceId id = 0; id != graph.pieces.size(); ++id) {
    const Piece& piece = graph.pieces[id];
    if (piece.kind != Kind::function || !graph.files[piece.file].tables.code.contains(piece.start))
      continue;
    functions_[starts[piece.file] + piece.start] = id;
    protocol::trace::put_instruction(shared_ + starts[piece.file] + piece.start,
                                     protocol::trace::breakpoint);
  }
}

void Tracer::watch(os::Invocation& program) const {
  program.prepend("LD_PRELOAD", library_.path());
  program.environment.push_back(protocol::trace::variable + ('=' + memory_.value().path()));
}

std::vector<PieceId> Tracer::take_entered() {
  for (std::size_t k = 0; k != header().count; ++k) {
    if (header().codes[k].mappings == 0) throw Opaque("its code cannot be watched as it runs");
  }
  const std::uint64_t count = header().hit_count;
  if (count - taken_ > header().hits.size()) throw Opaque("a case enters too many functions");
  std::vector<PieceId> entered;
  // An empty place is one that another thread is about to fill.
  for (; taken_ != count; ++taken_) {
    const auto function = functions_.find(header().hits[taken_ % header().hits.size()].exchange(0));
    if (function == functions_.end()) throw Opaque("its code cannot be watched as it runs");
    protocol::trace::put_instruction(shared_ + function->first, protocol::trace::breakpoint);
    entered.push_back(function->second);
  }
  return entered;
}

}  // namespace tare::changes
