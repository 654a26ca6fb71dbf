// Repeats a few bytes, the pattern, over a block of host memory at the speed of memset. The period
// is the pattern's length. A block is a whole number of periods long.
#pragma once

#include <array>
#include <cstring>
#include <numeric>
#include <utility>

#include "tare/core/loop_nest.hpp"
#include "tare/core/tiles.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace tare::core::detail {

/// The bytes that are kept in registers and stored over and over: three AVX2 vectors. The sizes of
/// most elements divide it.
inline constexpr std::size_t burst = 96;

using Sixteen = std::uint32_t __attribute__((vector_size(16)));

// Joins two vectors into one of twice the width. nvcc knows the builtin only from 12.8 on.
#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1208
template <class Half>
struct Halves {
  Half low, high;
};
#define TARE_JOIN(low, high, ...) (Halves<decltype(low)>{low, high})
#else
#define TARE_JOIN __builtin_shufflevector
#endif

/// Stores the parts, which make one or two bursts, at `to`, then over and over from `to + head` on,
/// and last so that they end the block.
template <bool Prefetch = false, class... Parts>
__attribute__((always_inline)) inline void store_bursts(std::byte* to, std::size_t bytes,
                                                        std::size_t head, const Parts&... parts) {
  constexpr Index step = (sizeof parts + ...);
  const auto store = [&](std::byte * place) __attribute__((always_inline)) {
    ((std::memcpy(place, &parts, sizeof parts), place += sizeof parts), ...);
  };
  std::byte* const last = to + bytes - step;
  store(to);
  std::byte* at = to + head;
  if constexpr (Prefetch) {
    constexpr Index ahead = 2048;  // Far enough for a line to arrive from the last cache.
    for (; last - at > ahead; at += step) {
      for (Index line = 0; line < step; line += cache_line) __builtin_prefetch(at + ahead + line);
      store(at);
    }
  }
  for (; last - at > step; at += 2 * step) {
    store(at);
    store(at + step);
  }
  if (at < last) store(at);
  store(last);
}

__attribute__((noinline)) inline void store_bursts_portably(std::byte* to, std::size_t bytes,
                                                            std::size_t head, Sixteen a, Sixteen b,
                                                            Sixteen c, Sixteen d, Sixteen e,
                                                            Sixteen f) {
  store_bursts(to, bytes, head, a, b, c, d, e, f);
}

/// The burst arrives in registers. Through memory, wide loads would wait for the narrow stores.
TARE_AVX2 inline void store_bursts_avx2(std::byte* to, std::size_t bytes, std::size_t head,
                                        Sixteen a, Sixteen b, Sixteen c, Sixteen d, Sixteen e,
                                        Sixteen f) {
  store_bursts(to, bytes, head, TARE_JOIN(a, b, 0, 1, 2, 3, 4, 5, 6, 7),
               TARE_JOIN(c, d, 0, 1, 2, 3, 4, 5, 6, 7), TARE_JOIN(e, f, 0, 1, 2, 3, 4, 5, 6, 7));
}

/// Two bursts fill three AVX-512 vectors. The block is at least that long.
template <bool Prefetch>
TARE_AVX512 void store_bursts_avx512(std::byte* to, std::size_t bytes, std::size_t head, Sixteen a,
                                     Sixteen b, Sixteen c, Sixteen d, Sixteen e, Sixteen f) {
  const auto x = TARE_JOIN(a, b, 0, 1, 2, 3, 4, 5, 6, 7);
  const auto y = TARE_JOIN(c, d, 0, 1, 2, 3, 4, 5, 6, 7);
  const auto z = TARE_JOIN(e, f, 0, 1, 2, 3, 4, 5, 6, 7);
  store_bursts<Prefetch>(to, bytes, head,
                         TARE_JOIN(x, y, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                         TARE_JOIN(z, x, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
                         TARE_JOIN(y, z, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}

#ifdef __x86_64__
/// The vector that starts at word number `first` of a pattern of `Count` words.
template <unsigned Count>
TARE_AVX512 __attribute__((always_inline)) inline __m512i from_word(__m512i pattern,
                                                                    std::size_t first) {
  alignas(cache_line) static constexpr auto indices = [] {
    std::array<unsigned, 64> all{};
    for (unsigned k = 0; k != all.size(); ++k) all[k] = k % Count;
    return all;
  }();
  return _mm512_maskz_permutexvar_epi32(0xffff, _mm512_loadu_si512(indices.data() + first),
                                        pattern);
}

/// For a pattern of up to four words, and a block of at least one vector. It has little to set up,
/// which is most of what a short block costs, and only its first and last store are unaligned.
template <unsigned Count>
TARE_AVX512 void store_words_avx512(std::byte* to, std::size_t bytes, const std::byte* words) {
  // Word by word, since a wider load would wait for the narrow stores that made the value.
  Sixteen loaded{};
  for (unsigned k = 0; k != Count; ++k) {
    std::uint32_t word = 0;
    std::memcpy(&word, words + k * sizeof word, sizeof word);
    loaded[k] = word;
  }
  const __m512i pattern = _mm512_zextsi128_si512(reinterpret_cast<__m128i>(loaded));
  const std::size_t head = 16 - reinterpret_cast<std::uintptr_t>(to) / 4 % 16;
  const __m512i a = from_word<Count>(pattern, head);
  const __m512i b = from_word<Count>(pattern, head + 16);
  const __m512i c = from_word<Count>(pattern, head + 32);
  std::byte* const last = to + bytes - 64;
  _mm512_storeu_si512(to, from_word<Count>(pattern, 0));
  _mm512_storeu_si512(last, from_word<Count>(pattern, 32));
  Index at = 4 * static_cast<Index>(head);
  for (const Index end = last - to - 128; at < end; at += 192) {
    _mm512_storeu_si512(to + at, a);
    _mm512_storeu_si512(to + at + 64, b);
    _mm512_storeu_si512(to + at + 128, c);
  }
  if (at < last - to) _mm512_storeu_si512(to + at, a);
  if (at + 64 < last - to) _mm512_storeu_si512(to + at + 64, b);
}
#endif

/// The bytes of whole periods after which, within three vectors of `to`, the address is a multiple
/// of `Width`. Where there is no such place, the stores stay unaligned, which is only slower.
template <std::size_t Period, unsigned Width>
__attribute__((always_inline)) inline std::size_t aligned_head(const std::byte* to) {
  const auto past = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(to) % Width);
  // Of the three aligned places, this is the one that is a multiple of 3 bytes away: 3 * 43 leaves
  // a remainder of 1 at either width.
  const unsigned head = 3 * (Width - past * 43 % Width);
  return past % std::gcd(Period, Width) == 0 ? head : 3 * Width;
}

/// `Period` divides a burst, and the block is at least a burst long.
template <std::size_t Period>
__attribute__((always_inline)) inline void repeat_from_registers(std::byte* to, std::size_t bytes,
                                                                 const std::byte* pattern,
                                                                 const StorePolicy& policy) {
  constexpr std::size_t count = Period / std::gcd(Period, sizeof(std::uint32_t));
  std::uint32_t words[count];
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the loop counts bytes.
  for (std::size_t at = 0; at != sizeof words; at += Period) {
    std::memcpy(reinterpret_cast<std::byte*>(words) + at, pattern, Period);
  }
  const auto part = [&](std::size_t k) __attribute__((always_inline)) {
    return Sixteen{words[4 * k % count], words[(4 * k + 1) % count], words[(4 * k + 2) % count],
                   words[(4 * k + 3) % count]};
  };
  const auto store_by = [&](auto store, std::size_t head) __attribute__((always_inline)) {
    store(to, bytes, head, part(0), part(1), part(2), part(3), part(4), part(5));
  };
  if (policy.avx512 && bytes >= 2 * burst) {
    store_by(
        bytes > policy.longest_unfetched ? store_bursts_avx512<true> : store_bursts_avx512<false>,
        aligned_head<Period, 64>(to));
  } else {
    store_by(policy.avx2 ? store_bursts_avx2 : store_bursts_portably, aligned_head<Period, 32>(to));
  }
}

/// Out of line, so that the callers which need no tile do not set up its stack frame.
template <std::size_t Period>
__attribute__((noinline)) void repeat_copy_by_tiles(std::byte* to, std::size_t bytes,
                                                    const std::byte* pattern,
                                                    const StorePolicy& policy) {
  std::byte copy[Period];
  std::memcpy(copy, pattern, Period);
  repeat_by_tiles(to, bytes, copy, Period, policy);
}

/// For a period that is known at compile time. The pattern may lie inside the block.
template <std::size_t Period>
__attribute__((always_inline)) inline void repeat_pattern(std::byte* to, std::size_t bytes,
                                                          const std::byte* pattern,
                                                          const StorePolicy& policy) {
  if (is_one_byte_repeated(pattern, Period)) {
    std::memset(to, std::to_integer<int>(*pattern), bytes);
    return;
  }
#ifdef __x86_64__
  if constexpr (Period % 4 == 0 && Period <= 16) {
    if (__builtin_expect(policy.avx512 && cache_line <= bytes && bytes <= policy.longest_unfetched,
                         1))
      return store_words_avx512<Period / 4>(to, bytes, pattern);
  }
#endif
  if constexpr (burst % Period == 0) {
    if (burst <= bytes && bytes <= policy.longest_stored) {
      return repeat_from_registers<Period>(to, bytes, pattern, policy);
    }
  }
  repeat_copy_by_tiles<Period>(to, bytes, pattern, policy);
}

/// Out of line, so that a caller which chooses among many periods stays short.
template <std::size_t Period>
__attribute__((noinline)) void repeat_pattern_apart(std::byte* to, std::size_t bytes,
                                                    const std::byte* pattern,
                                                    const StorePolicy& policy) {
  repeat_pattern<Period>(to, bytes, pattern, policy);
}

/// For any period. The pattern lies outside the block.
__attribute__((noinline)) inline void repeat_bytes(std::byte* to, std::size_t bytes,
                                                   const std::byte* pattern, std::size_t period,
                                                   const StorePolicy& policy) {
  if (is_one_byte_repeated(pattern, period)) {
    std::memset(to, std::to_integer<int>(*pattern), bytes);
  } else {
    repeat_by_tiles(to, bytes, pattern, period, policy);
  }
}

/// The same for a pattern of elements of `Size` bytes, from registers if its period divides a
/// burst.
template <std::size_t Size>
__attribute__((always_inline)) inline void repeat_elements(std::byte* to, std::size_t bytes,
                                                           const std::byte* pattern,
                                                           std::size_t period,
                                                           const StorePolicy& policy) {
  const auto repeats_as = [&]<std::size_t Period>() __attribute__((always_inline)) {
    if constexpr (Period % Size == 0) {
      if (period == Period) repeat_pattern_apart<Period>(to, bytes, pattern, policy);
    }
    return Period % Size == 0 && period == Period;
  };
  const auto any_of = [&]<std::size_t... Periods>() __attribute__((always_inline)) {
    return (repeats_as.template operator()<Periods>() || ...);
  };
  if (!any_of.template operator()<2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 96>()) {
    repeat_bytes(to, bytes, pattern, period, policy);
  }
}

}  // namespace tare::core::detail
