#include "programs/arm_word.hpp"

#include <utility>

namespace tare::programs {
namespace {

bool is_of_vector_registers(ArmWord word) { return word.field(26, 1) == 1; }
bool is_pair(ArmWord word) { return word.is(0x3A000000, 0x28000000); }

/// The lowest bit and the number of bits of a distance that counts instructions.
std::pair<int, int> distance_in(ArmWord word) {
  if (word.is_far_branch()) return {0, 26};
  return {5, word.is(0x7E000000, 0x36000000) ? 14 : 19};  // The first tests a bit.
}

bool loads_into(ArmWord word, std::uint32_t number) {
  if (is_of_vector_registers(word)) return false;
  const bool is_first = word.result_register() == number;
  if (is_pair(word)) return word.field(22, 1) == 1 && (is_first || word.field(10, 5) == number);
  if (word.loads_literal() || word.is(0x3F200C00, 0x38200000)) return is_first;  // Or an atomic.
  const bool prefetches = word.is(0xF8C00000, 0xF8800000);
  if (word.is(0x38000000, 0x38000000)) return is_first && word.field(22, 2) != 0 && !prefetches;
  return is_first && word.is(0x3F600000, 0x08400000);  // An exclusive or an acquiring load.
}

bool has_general_result(ArmWord word) {
  const bool compares = word.is(0x1FE00000, 0x1A400000);
  const bool computes = word.is(0x1C000000, 0x10000000) || word.is(0x0E000000, 0x0A000000);
  const std::uint32_t conversion = word.field(16, 3);
  const bool converts = word.is(0x5F20FC00, 0x1E200000) && conversion / 2 != 1 && conversion != 7;
  const bool takes_a_lane = word.is(0xBFE0EC00, 0x0E002C00);
  const bool counts_lanes = word.is(0xFF30FC00, 0x0420E000) || word.is(0xFF20F000, 0x04205000);
  const bool reads_system_register = word.is(0xFFF00000, 0xD5300000);
  return (computes && !compares) || converts || takes_a_lane || counts_lanes ||
         reads_system_register;
}

}  // namespace

std::optional<std::uint64_t> ArmWord::target(std::uint64_t address) const {
  if (takes_address()) {
    const std::uint64_t distance = signed_field(5, 19) * 4 + field(29, 2);
    return takes_page() ? (address / page + distance) * page : address + distance;
  }
  if (!is_far_branch() && !is_conditional_branch() && !loads_literal()) return std::nullopt;
  const auto [low, count] = distance_in(*this);
  return address + signed_field(low, count) * size;
}

void ArmWord::set_target(std::uint64_t address, std::uint64_t target) {
  const std::uint64_t distance = takes_page() ? target / page - address / page : target - address;
  if (takes_address()) set_field(29, 2, distance);
  const auto [low, count] = distance_in(*this);
  set_field(low, count, distance / 4);
}

std::optional<ArmWord::Access> ArmWord::access() const {
  const bool is_vector = is_of_vector_registers(*this);
  const std::uint32_t width = field(30, 2);
  const std::uint16_t bytes = is_vector && field(23, 1) == 1 ? 16 : 1 << width;
  if (is(0xFFC00000, 0x91000000)) return Access{field(10, 12)};
  if (is(0xFFC00000, 0xD1000000)) return Access{-std::int64_t{field(10, 12)}};
  if (is(0x3B000000, 0x39000000)) return Access{std::int64_t{field(10, 12)} * bytes, bytes};
  // These may add their distance only afterwards.
  if (is(0x3B200000, 0x38000000)) return Access{field(10, 2) == 1 ? 0 : signed_field(12, 9), bytes};
  if (!is_pair(*this)) return std::nullopt;
  const int each = 4 << (is_vector ? width : width / 2);
  return Access{field(23, 2) == 1 ? 0 : signed_field(15, 7) * each,
                static_cast<std::uint16_t>(2 * each)};
}

bool ArmWord::writes(std::uint32_t number) const {
  // A compiler that knows the callee may keep a value in any register but those of the result.
  if (is_call()) return number <= 1 || number == 30;
  if (!is_load_or_store()) return has_general_result(*this) && result_register() == number;
  const bool advances = is(0x3B200400, 0x38000400) || (is_pair(*this) && field(23, 1) == 1);
  return loads_into(*this, number) || (advances && base_register() == number);
}

}  // namespace tare::programs
