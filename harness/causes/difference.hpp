// What one build executes that another does not, whatever registers the compiler chose.
#pragma once

#include <functional>

#include "causes/disassembly.hpp"

namespace tare::causes {

using Instructions = std::vector<Instruction>;

/// Without the `v` of AVX.
std::string mnemonic(const Instruction& instruction);

/// An instruction with the kinds of its operands, such as "addss mem,xmm" or "mov reg,stack".
std::string without_registers(const std::string& text);

/// An instruction of the source line to which `after` adds the most work. The base's counts are
/// first multiplied by `scale`, to discount a loop that merely turns more often. `after` is not
/// empty.
Instruction most_added(const Instructions& before, const Instructions& after, double scale = 1);

/// The instructions whose counts differ by enough to matter, the dearest difference first.
std::vector<InstructionCount> difference(const Code& base, const Code& head);

}  // namespace tare::causes
