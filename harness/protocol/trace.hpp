// The memory that the driver shares with the library in `trace/`, which tells it the functions that
// a program enters.
//
// It is one file: a `Header`, and then the code of each traced executable or library, in which each
// function starts with a breakpoint. The library maps that in place of the program's own code. At a
// breakpoint it notes the place and restores the instruction, so each function costs one signal.
// The driver can set the breakpoints again between two cases. Threads and forked processes share
// the mapping, and so are traced too.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tare::protocol::trace {

/// Holds the file's path.
inline constexpr const char* variable = "TARE_TRACE";
#ifdef __aarch64__
using Unit [[gnu::may_alias]] = std::uint32_t;  ///< The shortest instruction.
inline constexpr Unit breakpoint = 0xD4200000;
#else
using Unit = unsigned char;  ///< The shortest instruction.
inline constexpr Unit breakpoint = 0xCC;
#endif

/// In one step, since other threads may be running it.
inline void put_instruction(char* place, Unit instruction) {
  __atomic_store_n(reinterpret_cast<Unit*>(place), instruction, __ATOMIC_RELAXED);
  __builtin___clear_cache(place, place + sizeof instruction);
}

struct Code {
  std::uint64_t size = 0;
  std::uint64_t offset = 0;                 ///< In the file, at the start of a page.
  std::atomic<std::uint32_t> mappings = 0;  ///< The processes that have mapped it.
};

struct Header {
  std::uint64_t count = 0;
  std::array<Code, 1000> codes;
  /// How many breakpoints were hit. The offsets of the last ones in the file are in a ring, in
  /// which the driver clears what it has read.
  std::atomic<std::uint64_t> hit_count = 0;
  std::array<std::atomic<std::uint64_t>, 1 << 20> hits;
};

}  // namespace tare::protocol::trace
