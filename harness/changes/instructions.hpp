// Reads one function's machine code. It sets aside all that depends on where the linker put
// things, so that two builds of the same function read the same.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "programs/machine.hpp"

namespace tare::changes {

/// The addresses from `start` up to `end`, as a file was linked.
struct Extent {
  std::uint64_t start = 0;
  std::uint64_t end = 0;

  bool contains(std::uint64_t address) const { return start <= address && address < end; }
  std::uint64_t size() const { return end - start; }
};

/// An address that an instruction names.
struct Operand {
  static constexpr std::uint32_t no_field = UINT32_MAX;

  std::uint64_t address = 0;
  std::uint16_t bytes = 0;  ///< How many it reads or writes there. With 0, it takes the address.
  bool is_branch = false;
  /// Where in the function it is spelled, if as a distance that can be corrected.
  std::uint32_t field = no_field;
};

struct Instructions {
  std::size_t hash = 0;  ///< Without the addresses in `operands`, and without alignment padding.
  std::vector<Operand> operands = {};
  bool uses_thread_locals = false;
  /// It adds a register to an absolute address, which may lie far from the table that is meant.
  bool indexes_absolute = false;
  bool sets_arithmetic_mode = false;  ///< Such as flushing denormal numbers to zero.

  bool has_loop = false;
  /// It can leave, or jump within itself, in a way that no `Operand::field` describes.
  bool is_pinned = false;
  std::uint64_t alignment = 1;  ///< The largest that its start or a place after padding has.
};

Instructions read_x86_instructions(std::string_view code, std::uint64_t address, Extent absolute);
Instructions read_arm_instructions(std::string_view code, std::uint64_t address);

/// `code` starts at `address`. In a program that is not position-independent, any number within
/// `absolute` counts as an address.
inline Instructions read_instructions(programs::Machine machine, std::string_view code,
                                      std::uint64_t address, Extent absolute) {
  return machine == programs::Machine::arm64 ? read_arm_instructions(code, address)
                                             : read_x86_instructions(code, address, absolute);
}

}  // namespace tare::changes
