// Reading and moving the code of 64-bit Arm, on any machine.
#include <gtest/gtest.h>

#include <random>

#include "causes/machine_code.hpp"
#include "changes/instructions.hpp"
#include "programs/arm_word.hpp"

namespace tare::testing::arm {
namespace {

using programs::ArmWord;
using Words = std::vector<std::uint32_t>;
using Operands = std::vector<std::pair<std::uint64_t, int>>;

constexpr std::uint64_t start = 0x10000;
constexpr std::uint32_t page_to_x2 = 0xB0000002;  // adrp x2, the next page
constexpr std::uint32_t no_op = 0xD503201F;
constexpr std::uint32_t leave = 0xD65F03C0;

std::string_view bytes_of(const Words& words) {
  return {reinterpret_cast<const char*>(words.data()), words.size() * ArmWord::size};
}

changes::Instructions read(const Words& words) {
  return changes::read_arm_instructions(bytes_of(words), start);
}

Operands operands_of(const Words& words) {
  Operands found;
  for (const auto& each : read(words).operands) found.emplace_back(each.address, each.bytes);
  return found;
}

TEST(Arm, EveryDistanceCanBeCorrectedAndNothingElseChanges) {
  std::mt19937 random(1);
  // b, bl, b.ne, cbz, tbnz, ldr from a literal, adr and adrp
  for (const std::uint32_t bits : {0x14000000U, 0x94000000U, 0x54000001U, 0xB4000003U, 0x37080003U,
                                   0x58000003U, 0x10000003U, 0x90000003U}) {
    for (int trial = 0; trial != 100; ++trial) {
      ArmWord word{bits};
      const std::uint64_t unit = word.takes_page() ? ArmWord::page : ArmWord::size;
      const std::uint64_t own = (1 << 26) + random() % 5000 * ArmWord::size;
      const std::uint64_t target = (own / unit + random() % 8000 - 4000) * unit;
      word.set_target(own, target);
      ASSERT_EQ(word.target(own), target);
      word.set_target(own, own);
      ASSERT_EQ(word.bits, bits);
    }
  }
}

TEST(Arm, AFunctionReadsTheSameWhereverItsDataAndItsLoopLie) {
  constexpr std::uint32_t count_down = 0xF1000400;                        // subs x0, x0, #1
  constexpr std::uint32_t repeat = 0x54FFFFE1;                            // b.ne to the one before
  const Words one = {page_to_x2, 0xF9400440, count_down, repeat, leave};  // ldr x0, [x2, #8]
  const Words moved = {0xD0000002, 0xF9400840, no_op, no_op, count_down, repeat, leave};
  EXPECT_EQ(operands_of(one), (Operands{{0x11008, 8}}));
  EXPECT_EQ(operands_of(moved), (Operands{{0x12010, 8}}));
  EXPECT_EQ(read(one).hash, read(moved).hash);
  EXPECT_TRUE(read(one).has_loop && !read(one).is_pinned);
  Words edited = one;
  edited[2] += 1 << 10;
  EXPECT_NE(read(one).hash, read(edited).hash);
}

TEST(Arm, AnAddressIsFollowedToEveryObjectThatIsReachedFromIt) {
  constexpr std::uint32_t anchor = 0x91004042;  // add x2, x2, #16
  constexpr std::uint32_t load = 0xF9408060;    // ldr x0, [x3, #256]
  const auto last_after = [&](Words way) {
    way.insert(way.begin(), {page_to_x2, anchor});
    way.insert(way.end(), {load, leave});
    return operands_of(way).back();
  };
  using Operand = Operands::value_type;
  EXPECT_EQ(last_after({0xAA0203E3}), Operand(0x11110, 8));  // mov x3, x2
  EXPECT_EQ(last_after({0x91002043}), Operand(0x11118, 8));  // add x3, x2, #8
  EXPECT_EQ(last_after({0x8B010C43}), Operand(0x11110, 0));  // add x3, x2, x1, lsl 3
  // str x2, [sp, #8]; mov x2, #0; ldr x3, [sp, #8]
  EXPECT_EQ(last_after({0xF90007E2, 0xD2800002, 0xF94007E3}), Operand(0x11110, 8));
  EXPECT_EQ(last_after({0xAA0203E3, 0xD2800003}), Operand(0x11010, 0));  // And mov x3, #0
  EXPECT_GT(operands_of({page_to_x2, leave}).size(), 100U);
}

TEST(Arm, TheRulesForCausesKnowItsInstructions) {
  // ldadd; udiv; fadd of vectors; fadd of scalars; ldr q0, [x0]; ldr q0, [sp]; blr
  const Words words = {0xF8200041, 0x9AC10800, 0x4E21D400, 0x1E212800,
                       0x3DC00000, 0x3DC003E0, 0xD63F0020};
  std::vector<std::string> traits;
  for (const auto& each : causes::decode(programs::Machine::arm64, bytes_of(words), start)) {
    traits.push_back(std::string(each.is_atomic ? "a" : "") + (each.is_slow ? "s" : "") +
                     (each.is_vector ? "v" : "") + (each.uses_memory ? "m" : "") +
                     (each.is_call ? "c" : ""));
  }
  EXPECT_EQ(traits, (std::vector<std::string>{"asm", "s", "v", "", "vm", "", "c"}));
}

}  // namespace
}  // namespace tare::testing::arm
