// Chooses how to write blocks of memory, from the features and cache sizes that the CPU reports.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#include <unistd.h>
#endif

namespace tare::core::detail {

inline constexpr std::size_t cache_line = 64;

/// Copies `Bytes` bytes, through one vector register of `Width` bytes after another.
template <std::size_t Bytes, std::size_t Width>
__attribute__((always_inline)) inline void copy_vectors(std::byte* to, const std::byte* from) {
  // NOLINTNEXTLINE(modernize-use-using): GCC drops a dependent vector_size from an alias
  typedef std::uint32_t Vector __attribute__((vector_size(Width)));
  for (std::size_t at = 0; at != Bytes; at += Width) {
    Vector vector;
    std::memcpy(&vector, from + at, Width);
    std::memcpy(to + at, &vector, Width);
  }
}

/// Which stores write a block of a given number of bytes. The defaults work on any CPU.
struct StorePolicy {
  bool avx2 = false;
  /// Up to here, vector stores. A longer block is written by string instructions.
  std::size_t longest_stored = SIZE_MAX;
  /// A block longer than this is written with streaming stores, which bypass the caches.
  std::size_t longest_cached = SIZE_MAX;
  bool avx512 = false;
  /// In a block longer than this, AVX-512 stores prefetch the lines that they are about to write.
  std::size_t longest_unfetched = SIZE_MAX;
};

/// What an x86-64 CPU says about itself. A cache size is in bytes, and 0 or less if it is unknown.
struct CpuReport {
  bool avx2 = false;
  bool fast_strings = false;  ///< The feature ERMS, with which memcpy and memset use `rep`.
  long first_cache = 0;
  long second_cache = 0;
  long last_cache = 0;
  bool avx512 = false;
  bool zeroes_lines = false;  ///< The feature CLZERO, which writes a line without reading it.
};

inline StorePolicy policy_for(const CpuReport& cpu) {
  // The C library may report a whole socket's cache, of which one core can use 32 MiB at best.
  constexpr long most = 32 << 20;
  const long cached = cpu.last_cache > 0 ? std::min(cpu.last_cache, most) : most;
  // Cores with a first cache of 48 KiB store a whole line in a cycle, and so does their memset.
  // Those with less gain nothing from AVX-512, and some of them lower their clock for it.
  const bool stores_lines = cpu.first_cache >= 48 << 10;
  const bool avx512 = cpu.avx512 && stores_lines;
  // Beyond the second cache, their string instructions outrun plain vector stores. Using them for a
  // pattern too wins on a CPU with CLZERO; on one without, prefetching did better.
  const bool strings_win =
      cpu.fast_strings && stores_lines && cpu.second_cache > 0 && (cpu.zeroes_lines || !avx512);
  const long stored = strings_win ? std::min(cpu.second_cache, cached) : cached;
  // Prefetching only costs time while the block fits the first cache beside the caller's data.
  // Where strings win, it costs time in the second cache too.
  const long unfetched = strings_win ? stored : cpu.first_cache / 8 * 7;
  return {cpu.avx2, static_cast<std::size_t>(stored), static_cast<std::size_t>(cached), avx512,
          static_cast<std::size_t>(unfetched)};
}

__attribute__((cold, noinline)) inline StorePolicy ask_the_cpu() {
#ifdef __x86_64__
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
  const bool erms = (ebx & 1U << 9) != 0;
  const bool clzero = __get_cpuid(0x80000008, &eax, &ebx, &ecx, &edx) != 0 && (ebx & 1U) != 0;
  __builtin_cpu_init();  // A fill may run before the constructor that otherwise does this.
  return policy_for({__builtin_cpu_supports("avx2") != 0, erms, sysconf(_SC_LEVEL1_DCACHE_SIZE),
                     sysconf(_SC_LEVEL2_CACHE_SIZE), sysconf(_SC_LEVEL3_CACHE_SIZE),
                     __builtin_cpu_supports("avx512f") != 0, clzero});
#else
  return {};
#endif
}

/// The policy for the CPU that runs this program. A fill that runs before this is initialised finds
/// zeros, which are a slow policy that works on any CPU. So no fill has to test for that.
inline const StorePolicy store_policy = ask_the_cpu();

}  // namespace tare::core::detail

// Mark a function that may be called only if `StorePolicy::avx2`, or `avx512`, is set.
#ifdef __x86_64__
#define TARE_AVX2 __attribute__((target("avx2")))
#define TARE_AVX512 __attribute__((target("avx512f")))
#else
#define TARE_AVX2
#define TARE_AVX512
#endif
