// What the rules for causes ask about the instructions of a function.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "programs/machine.hpp"

namespace tare::causes {

struct Instruction {
  std::uint64_t address = 0;
  std::string text = {};        ///< With the kinds of its operands, such as "vaddps ymm,ymm,mem".
  std::uint32_t operation = 0;  ///< Tells those apart whose text names only a group.
  bool is_atomic = false;
  bool is_slow = false;      ///< It takes so long that those after it wait, as a division does.
  bool is_vector = false;    ///< It computes on, or moves, several elements at once.
  bool uses_memory = false;  ///< Other than the stack.
  bool uses_stack = false;
  bool repeats = false;  ///< Like `rep stosb`, which can be interrupted halfway.
  bool is_call = false;
  bool always_jumps = false;
  std::uint64_t target = 0;  ///< Of a call or a jump, if it is fixed.
  std::uint64_t slot = 0;    ///< Or the fixed address from which that is read.

  /// A block is a row of instructions that nearly always run together.
  bool starts_block = false;
  bool is_in_loop = false;
  /// The address of a slow instruction that comes shortly before it, if each way here has one.
  std::uint64_t waits_for = 0;
};

/// `code` starts at `address`. Padding is left out.
std::vector<Instruction> decode(programs::Machine machine, std::string_view code,
                                std::uint64_t address);

// The parts of that for each machine. They leave the targets of jumps and the loops unmarked.
std::vector<Instruction> decode_x86(std::string_view code, std::uint64_t address);
std::vector<Instruction> decode_arm(std::string_view code, std::uint64_t address);

}  // namespace tare::causes
