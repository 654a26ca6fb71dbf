// The driver's end of protocol/trace.hpp: it learns which functions of a graph a program enters.
#pragma once

#include <unordered_map>

#include "changes/graph.hpp"
#include "os/host.hpp"
#include "os/shared_memory.hpp"
#include "protocol/trace.hpp"

namespace tare::changes {

class Tracer {
 public:
  /// Throws std::system_error or Opaque.
  explicit Tracer(const Graph& graph);

  /// The program must then run as it was linked.
  void watch(os::Invocation& program) const;

  /// The functions that were entered since the last call. Throws Opaque if some code has not been
  /// watched.
  std::vector<PieceId> take_entered();

 private:
  protocol::trace::Header& header() { return *reinterpret_cast<protocol::trace::Header*>(shared_); }

  os::Descriptor library_;
  std::optional<os::SharedMemory> memory_;
  char* shared_ = nullptr;
  std::unordered_map<std::uint64_t, PieceId> functions_;  ///< By the offsets of their breakpoints.
  std::uint64_t taken_ = 0;
};

}  // namespace tare::changes
