#include <algorithm>
#include <array>
#include <utility>

#include "causes/machine_code.hpp"
#include "programs/arm_word.hpp"
#include "programs/image_bytes.hpp"

namespace tare::causes {
namespace {

using programs::ArmWord;

struct ArmGroup {
  enum Trait { plain = 0, atomic = 1, slow = 2, vector = 4 };

  std::uint32_t mask;
  std::uint32_t value;
  const char* text;
  int traits = plain;
};

/// The first that fits. Logic, shuffles and moves between whole registers serve scalar code too, so
/// they do not count as vector instructions.
constexpr auto arm_groups = [] {
  using enum ArmGroup::Trait;
  return std::to_array<ArmGroup>({
      {0x3FFFFC00, 0x38BFC000, "ldapr"},
      {0x3F20FC00, 0x38200000, "ldadd", atomic},
      {0x3F200C00, 0x38200000, "an atomic update", atomic},
      {0x3FA07C00, 0x08A07C00, "cas", atomic},
      {0x3FC00000, 0x08400000, "ldxr", atomic},
      {0x3FC00000, 0x08000000, "stxr", atomic},
      {0xFFFFF0FF, 0xD50330BF, "dmb", atomic},
      {0x7FE0FC00, 0x1AC00800, "udiv", slow},
      {0x7FE0FC00, 0x1AC00C00, "sdiv", slow},
      {0xFF20FC00, 0x1E201800, "fdiv", slow},
      {0xFF3FFC00, 0x1E21C000, "fsqrt", slow},
      {0xBFA0FC00, 0x2E20FC00, "Neon fdiv", slow | vector},
      {0xBFBFFC00, 0x2EA1F800, "Neon fsqrt", slow | vector},
      {0x9F20FC00, 0x0E201C00, "Neon logic"},
      {0x9F200400, 0x0E200400, "Neon arithmetic", vector},
      {0x9F000400, 0x0F000000, "Neon arithmetic", vector},
      {0xBF000000, 0x0C000000, "Neon load or store", vector},
      {0xFE800000, 0x3C800000, "Neon load or store", vector},
      {0xFE000000, 0xAC000000, "Neon load or store", vector},
      {0x9E000000, 0x84000000, "SVE load or store", vector},
      {0xFE000000, 0x64000000, "SVE arithmetic", vector},
      {0xFF20E000, 0x04200000, "SVE arithmetic", vector},
      {0x0A400000, 0x08400000, "a load"},
      {0x0A000000, 0x08000000, "a store"},
      {0x1C000000, 0x14000000, "a branch"},
      {0x0E000000, 0x0E000000, "floating-point arithmetic"},
      {0, 0, "integer arithmetic"},
  });
}();

/// Without its registers, numbers and distances.
std::uint32_t operation_of(ArmWord word) {
  if (word.takes_address() || word.is_far_branch()) return word.bits & 0x9C000000;
  const bool computes_in_registers = word.is(0x0A000000, 0x0A000000);
  return word.bits & (computes_in_registers ? 0xFFE0FC00 : 0xFFC00000);
}

}  // namespace

std::vector<Instruction> decode_arm(std::string_view code, std::uint64_t address) {
  constexpr std::uint32_t stack_pointer = 31;
  std::vector<Instruction> instructions;
  bool has_branched = true;
  std::uint64_t page = 0;  // That which the last instruction took.
  for (const auto word : programs::table_at<ArmWord>(code, 0, code.size() / ArmWord::size)) {
    const std::uint64_t own = std::exchange(address, address + ArmWord::size);
    if (word.is_no_op()) continue;
    const ArmGroup& group =
        *std::ranges::find_if(arm_groups, [&](auto& one) { return word.is(one.mask, one.value); });
    const bool accesses = word.is_load_or_store() || word.is(0x9E000000, 0x84000000);
    const bool uses_stack = accesses && word.base_register() == stack_pointer;
    const bool is_stub = page != 0 && word.is(0xFFC003FF, 0xF9400211);  // ldr x17, [x16, #SLOT]
    const bool is_atomic = (group.traits & ArmGroup::atomic) != 0;
    instructions.push_back(
        {.address = own,
         .text = group.text,
         .operation = operation_of(word),
         .is_atomic = is_atomic,
         .is_slow = is_atomic || (group.traits & ArmGroup::slow) != 0,
         .is_vector = (group.traits & ArmGroup::vector) != 0 && !uses_stack,
         .uses_memory = accesses && !uses_stack,
         .uses_stack = uses_stack,
         .is_call = word.is_call(),
         .always_jumps = !word.goes_on(),
         .target = word.is_branch() ? word.target(own).value_or(0) : 0,
         .slot = is_stub ? page + word.access().value().offset : 0,
         .starts_block = std::exchange(has_branched, word.is_branch() && !word.is_call())});
    page = word.takes_page() ? word.target(own).value() : 0;
  }
  return instructions;
}

}  // namespace tare::causes
