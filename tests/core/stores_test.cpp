// Every way of writing a block that the core may choose, whichever this CPU would be given.
#include <tare/core.hpp>

#include "tests/core/assign_properties.hpp"

namespace tare::core::testing {
namespace {

using detail::StorePolicy;

std::byte* raw(Bytes& bytes) { return reinterpret_cast<std::byte*>(bytes.data()); }

std::vector<bool> vector_widths() {
  return detail::store_policy.avx2 ? std::vector{false, true} : std::vector{false};
}

/// Vector stores, string instructions and streaming stores, each for a block of any size.
std::vector<StorePolicy> every_policy() {
  // The first is what a fill finds before the policy is initialised.
  std::vector<StorePolicy> policies = {{false, 0, 0, false, 0}};
  for (const bool avx2 : vector_widths()) {
    policies.push_back({avx2, SIZE_MAX, SIZE_MAX});
    policies.push_back({avx2, 0, SIZE_MAX});
  }
  if (detail::store_policy.avx512) {
    policies.push_back({.avx2 = true, .avx512 = true});
    policies.push_back({.avx2 = true, .avx512 = true, .longest_unfetched = 0});
  }
  return policies;
}

void check_repeats(const StorePolicy& policy, Bytes pattern, std::size_t count, Index shift) {
  Bytes buffer(shift + count * pattern.size() + 1, 0xcd);
  Bytes expected = buffer;
  for (std::size_t k = 0; k != count; ++k) {
    std::memcpy(&expected[shift + k * pattern.size()], pattern.data(), pattern.size());
  }
  detail::repeat_elements<1>(raw(buffer) + shift, count * pattern.size(), raw(pattern),
                             pattern.size(), policy);
  ASSERT_TRUE(buffer == expected) << count << " times " << pattern.size() << " bytes at " << shift;
}

TEST(Stores, AllWriteTheSameBytesAtEveryPeriodAndMisalignment) {
  Dice dice(1);
  for (const StorePolicy& policy : every_policy()) {
    for (Index period = 1; period <= 260; period += period < 100 ? 1 : 13) {
      for (Index shift = 0; shift != 64; ++shift) {
        check_repeats(policy, dice.bytes(period), dice.between(1, 900 / period), shift);
      }
    }
  }
}

TEST(Stores, AllWriteTheSameBytesAroundWholeTiles) {
  Dice dice(2);
  for (const StorePolicy& policy : every_policy()) {
    for (const Index period : {2, 4, 8, 12, 20, 255}) {
      const std::size_t tile = detail::string_distance / period;
      for (const std::size_t count : {tile, tile + 1, tile + 64, 2 * tile, 5 * tile + 777}) {
        check_repeats(policy, dice.bytes(period), count, dice.between(0, 63));
      }
    }
  }
}

TEST(Stores, OneOddByteAnywhereKeepsAPatternFromMemset) {
  for (std::size_t period = 2; period <= 20; ++period) {
    for (std::size_t odd = 0; odd != period; ++odd) {
      Bytes pattern(period, 0x80);
      pattern[odd] = 0;
      check_repeats({}, pattern, 3, 0);
    }
  }
}

template <unsigned Width>
void check_aligned_heads() {
  alignas(Width) const std::byte memory[Width] = {};
  for (std::size_t shift = 0; shift != Width; ++shift) {
    const std::size_t head = detail::aligned_head<12, Width>(memory + shift);
    EXPECT_TRUE(head % 12 == 0 && head > 0 && head / 3 <= Width) << shift;
    EXPECT_EQ((shift + head) % Width == 0, shift % 4 == 0) << shift;
  }
}

TEST(Stores, BurstsAreAlignedWhereverAWholePeriodAllows) {
  check_aligned_heads<32>();
  check_aligned_heads<64>();
}

TEST(Stores, ShortRowsOfEveryLengthAreCopiedAndTheirGapsKept) {
  Dice dice(3);
  for (const bool avx2 : vector_widths()) {
    for (auto bytes = detail::shortest_short_row; bytes <= detail::longest_short_row; ++bytes) {
      const auto length = static_cast<Index>(bytes);
      const detail::Loop rows{3, length + dice.between(0, 5), dice.between(0, 1) * length};
      Bytes source = dice.bytes(2 * rows.from + length);
      Bytes buffer(3 * rows.to, 0xcd);
      Bytes expected = buffer;
      for (Index i = 0; i != 3; ++i) {
        std::memcpy(&expected[i * rows.to], &source[i * rows.from], bytes);
      }
      detail::copier_for(bytes, avx2)(raw(buffer), raw(source), bytes, rows);
      ASSERT_EQ(buffer, expected) << bytes;
    }
  }
}

TEST(Stores, StreamPastWhatOneCoreCanCacheWhateverTheLibraryReports) {
  for (const long reported : {-1L, 0L, 32L << 20, 320L << 20}) {
    EXPECT_EQ(detail::policy_for({.last_cache = reported}).longest_cached, 32U << 20);
  }
  EXPECT_EQ(detail::policy_for({.last_cache = 8 << 20}).longest_cached, 8U << 20);
}

TEST(Stores, StringsTakeOverBeyondTheSecondCacheOnlyWithFastStringsAndALargeFirstCache) {
  const auto longest_stored = [](bool fast_strings, long first_cache, long second_cache) {
    return detail::policy_for({true, fast_strings, first_cache, second_cache, 32 << 20})
        .longest_stored;
  };
  EXPECT_EQ(longest_stored(true, 48 << 10, 1 << 20), 1U << 20);
  EXPECT_EQ(longest_stored(true, 32 << 10, 1 << 20), 32U << 20);
  EXPECT_EQ(longest_stored(false, 48 << 10, 1 << 20), 32U << 20);
  EXPECT_EQ(longest_stored(true, 48 << 10, -1), 32U << 20);
}

TEST(Stores, Avx512NeedsALargeFirstCacheAndGivesWayToStringsOnlyWithClzero) {
  detail::CpuReport cpu{true, true, 32 << 10, 1 << 20, 32 << 20, true, false};
  EXPECT_FALSE(detail::policy_for(cpu).avx512);
  cpu.first_cache = 48 << 10;
  EXPECT_TRUE(detail::policy_for(cpu).avx512);
  EXPECT_EQ(detail::policy_for(cpu).longest_unfetched, 42U << 10);
  EXPECT_EQ(detail::policy_for(cpu).longest_stored, 32U << 20);
  cpu.zeroes_lines = true;
  EXPECT_EQ(detail::policy_for(cpu).longest_stored, 1U << 20);
  EXPECT_EQ(detail::policy_for(cpu).longest_unfetched, 1U << 20);
}

}  // namespace
}  // namespace tare::core::testing
