// A file that moves as a whole keeps its largest alignment, so one aligned table pins every loop to
// its place in a cache line. That place can change a loop's time by a third. So single functions
// are moved too, each to a place in its line that the linker might as well have chosen.
#pragma once

#include <span>

#include "programs/image_bytes.hpp"
#include "programs/machine.hpp"

namespace tare::programs {

inline constexpr std::uint64_t cache_line = 64;
/// A function must have room for the jump that it leaves behind.
inline std::uint64_t jump_size(Machine machine) { return machine == Machine::arm64 ? 8 : 5; }

/// A function that is entered only at its start, and that works at any address once its distances
/// to other things are corrected. All addresses are as its file was linked.
struct LooseFunction {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;  ///< It moves by a multiple of this.
  std::size_t hash = 0;         ///< Of its instructions.
  /// Where its distances to other things lie, and where those of calls to it lie.
  std::vector<std::uint64_t> distances = {};
  std::vector<std::uint64_t> calls = {};
};

struct Scattering {
  /// The bytes that the functions need at their new places.
  std::uint64_t room() const;

  std::span<const LooseFunction> functions = {};  ///< In the order of their addresses.
  /// With the same seed, equal functions get the same place in their lines, in any file. That keeps
  /// the place out of a comparison. Other functions get independent places.
  std::uint64_t seed = 0;
};

/// Moves the functions to the room that starts at `place` in the `image`, and leaves jumps behind.
/// The image holds each address `shift` bytes later than it was linked. `unwind_index` is the
/// address of its .eh_frame_hdr; a function that this does not list stays. Throws Immovable.
void scatter(const Scattering& scattering, Machine machine, std::string& image, std::uint64_t shift,
             std::uint64_t unwind_index, std::uint64_t place);

}  // namespace tare::programs
