// Repeats a pattern of any length over a block of any size, by copying from a tile: a stretch of
// memory that holds the pattern several times over, and is small enough to stay in a cache.
#pragma once

#include <cstring>
#include <numeric>

#include "tare/core/cpu.hpp"

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace tare::core::detail {

/// A longer pattern is worth a memcpy for each repetition.
inline constexpr std::size_t longest_tiled_pattern = 256;

/// The bytes that one step of a loop stores from a tile.
inline constexpr std::size_t tile_step = 2 * cache_line;

/// How far a string instruction's source is behind its target: within the first cache, and far
/// enough for its stores to have landed.
inline constexpr std::size_t string_distance = 8 << 10;

/// `tile` holds the pattern over `period + tile_step` bytes, and the block is at least a step long.
/// `StoreStep(to, from)` copies one step to the start of a cache line.
template <auto StoreStep>
__attribute__((always_inline)) inline void store_from_tile(std::byte* to, std::size_t bytes,
                                                           const std::byte* tile, unsigned period) {
  const auto head = static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(to) % cache_line);
  const unsigned advance = unsigned{tile_step} % period;
  std::size_t phase = head % period;  // Where in the pattern the next step starts.
  std::byte* const last = to + bytes - tile_step;

  std::memcpy(to, tile, cache_line);
  for (to += head; to < last; to += tile_step) {
    StoreStep(to, tile + phase);
    phase += advance;
    if (phase >= period) phase -= period;
  }
  // The block ends on a whole pattern, which gives the phase of its last step.
  std::memcpy(last, tile + period - advance, tile_step);
}

TARE_AVX2 inline void store_from_tile_avx2(std::byte* to, std::size_t bytes, const std::byte* tile,
                                           unsigned period) {
  store_from_tile<copy_vectors<tile_step, 32>>(to, bytes, tile, period);
}

#ifdef __x86_64__
__attribute__((always_inline)) inline void stream_step(std::byte* to, const std::byte* from) {
  for (std::size_t at = 0; at != tile_step; at += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
  }
}

/// Continues a block whose first `done` bytes are written, and are whole patterns. The CPU's string
/// instructions write a line without reading it first, as memset does.
inline void continue_by_string(std::byte* block, std::size_t done, std::size_t bytes,
                               unsigned period) {
  std::byte* to = block + done;
  if (std::uint64_t word = 0; sizeof word % period == 0) {
    std::memcpy(&word, block, sizeof word);
    std::size_t words = (bytes - done) / sizeof word;
    asm volatile("rep stosq" : "+D"(to), "+c"(words) : "a"(word) : "memory");
  }
  // The copy goes forwards, and so it reads what it has itself written.
  const std::byte* from = to - done;
  auto left = static_cast<std::size_t>(block + bytes - to);
  asm volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(left) : : "memory");
}
#endif

/// Like `store_from_tile`, in the way that the policy names for a block of this size.
__attribute__((noinline)) inline void store_block(std::byte* to, std::size_t bytes,
                                                  const std::byte* tile, unsigned period,
                                                  const StorePolicy& policy) {
  std::size_t stored = bytes;
#ifdef __x86_64__
  if (bytes > policy.longest_cached) {
    store_from_tile<stream_step>(to, bytes, tile, period);
    return _mm_sfence();
  }
  // The start holds whole patterns and whole cache lines, since string instructions are slow
  // between addresses that are aligned differently.
  if (bytes > policy.longest_stored) {
    const std::size_t unit = std::lcm(std::size_t{period}, cache_line);
    stored = std::min(bytes, (string_distance / unit + 1) * unit);
  }
#endif
  if (policy.avx2) {
    store_from_tile_avx2(to, stored, tile, period);
  } else {
    store_from_tile<copy_vectors<tile_step, 16>>(to, stored, tile, period);
  }
#ifdef __x86_64__
  if (stored != bytes) continue_by_string(to, stored, bytes, period);
#endif
}

/// `bytes` is a multiple of `period`, and the pattern lies outside the block.
__attribute__((always_inline)) inline void repeat_by_tiles(std::byte* to, std::size_t bytes,
                                                           const std::byte* pattern,
                                                           std::size_t period,
                                                           const StorePolicy& policy) {
  if (period > longest_tiled_pattern || bytes < 2 * tile_step) {
    for (std::size_t at = 0; at != bytes; at += period) std::memcpy(to + at, pattern, period);
    return;
  }
  alignas(cache_line) std::byte tile[2 * longest_tiled_pattern + tile_step];
  for (std::size_t at = 0; at < period + tile_step; at += period) {
    std::memcpy(tile + at, pattern, period);
  }
  store_block(to, bytes, tile, static_cast<unsigned>(period), policy);
}

}  // namespace tare::core::detail
