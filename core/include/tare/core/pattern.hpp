#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

// Repeats a few bytes over a block of host memory at the speed of memset.
namespace tare::core::detail {

/// Three AVX2 vectors: patterns of 1, 2, 3, 4, 6, 8, 12, 16, 24, 32 or 48 bytes divide it, and so
/// stay in registers.
inline constexpr std::size_t burst = 96;
inline constexpr std::size_t longest_tiled_pattern = 256;
inline constexpr std::size_t cache_line = 64;

template <std::size_t Width>
struct CachedStores {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops a dependent vector_size from an alias
  typedef char Vector __attribute__((vector_size(Width), may_alias));
  __attribute__((always_inline)) static void store(std::byte* to, const Vector& vector) {
    *reinterpret_cast<Vector*>(to) = vector;
  }
};

/// `tile` holds the pattern over `period + burst` bytes, and `bytes` is at least `burst`.
template <class Stores>
__attribute__((always_inline)) inline void store_tiles(std::byte* to, std::size_t bytes,
                                                       const std::byte* tile, std::size_t period) {
  using Vector = typename Stores::Vector;
  constexpr std::size_t width = sizeof(Vector);
  const auto head = static_cast<std::uint32_t>(-reinterpret_cast<std::uintptr_t>(to) % cache_line);
  const std::size_t advance = std::uint32_t{burst} % static_cast<std::uint32_t>(period);
  std::size_t phase = head % static_cast<std::uint32_t>(period);
  std::byte* const end = to + bytes;

  std::memcpy(to, tile, cache_line);
  to += head;
  std::size_t bursts = (bytes - head) / burst;
  if (advance == 0) {
    Vector a;
    Vector b;
    Vector c;
    std::memcpy(&a, tile + phase, width);
    std::memcpy(&b, tile + phase + width, width);
    std::memcpy(&c, tile + phase + 2 * width, width);
    Vector d = a;
    Vector e = b;
    Vector f = c;
    if constexpr (width == 16) {
      std::memcpy(&d, tile + phase + 3 * width, width);
      std::memcpy(&e, tile + phase + 4 * width, width);
      std::memcpy(&f, tile + phase + 5 * width, width);
    }
    for (; bursts * burst >= 6 * width; bursts -= 6 * width / burst, to += 6 * width) {
      Stores::store(to, a);
      Stores::store(to + width, b);
      Stores::store(to + 2 * width, c);
      Stores::store(to + 3 * width, d);
      Stores::store(to + 4 * width, e);
      Stores::store(to + 5 * width, f);
    }
  }
  for (; bursts != 0; --bursts, to += burst) {
    for (std::size_t k = 0; k != burst; k += width) {
      Vector vector;
      std::memcpy(&vector, tile + phase + k, width);
      Stores::store(to + k, vector);
    }
    phase += advance;
    if (phase >= period) phase -= period;
  }
  // The block ends on a whole pattern, which gives the phase of its last burst.
  std::memcpy(end - burst, tile + (advance == 0 ? 0 : period - advance), burst);
}

#ifdef __x86_64__
struct StreamingStores {
  using Vector = __m128i;
  __attribute__((always_inline)) static void store(std::byte* to, const Vector& vector) {
    _mm_stream_si128(reinterpret_cast<Vector*>(to), vector);
  }
};

__attribute__((target("avx2"))) inline void store_tiles_avx2(std::byte* to, std::size_t bytes,
                                                             const std::byte* tile,
                                                             std::size_t period) {
  store_tiles<CachedStores<32>>(to, bytes, tile, period);
}
#endif

enum class StoreKind { portable, avx2, streaming };

/// A block larger than the last-level cache cannot stay there, so its lines need not be read first.
inline StoreKind choose_stores([[maybe_unused]] std::size_t bytes) {
#ifdef __x86_64__
  // The C library may report a whole socket's cache, of which one core can use 32 MiB at best.
  static const std::size_t cache = [] {
    const long reported = sysconf(_SC_LEVEL3_CACHE_SIZE);
    return static_cast<std::size_t>(reported > 0 && reported < 32 << 20 ? reported : 32 << 20);
  }();
  if (bytes > cache) return StoreKind::streaming;
  if (__builtin_cpu_supports("avx2")) return StoreKind::avx2;
#endif
  return StoreKind::portable;
}

/// `bytes` is a multiple of `period`, and the pattern lies outside the block.
__attribute__((always_inline)) inline void repeat_pattern(std::byte* to, std::size_t bytes,
                                                          const std::byte* pattern,
                                                          std::size_t period,
                                                          [[maybe_unused]] StoreKind kind) {
  if (period > longest_tiled_pattern || bytes < 2 * burst) {
    for (std::size_t at = 0; at != bytes; at += period) std::memcpy(to + at, pattern, period);
    return;
  }
  alignas(cache_line) std::byte tile[2 * longest_tiled_pattern + burst];
  for (std::size_t at = 0; at < period + burst; at += period) {
    std::memcpy(tile + at, pattern, period);
  }
#ifdef __x86_64__
  if (kind == StoreKind::avx2) return store_tiles_avx2(to, bytes, tile, period);
  if (kind == StoreKind::streaming) {
    store_tiles<StreamingStores>(to, bytes, tile, period);
    return _mm_sfence();
  }
#endif
  store_tiles<CachedStores<16>>(to, bytes, tile, period);
}

}  // namespace tare::core::detail
