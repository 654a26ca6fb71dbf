// The CUDA kernels that fill and copy; dispatch.hpp chooses among them. The kernels know bytes, not
// element types. `Word` is the widest unit to which every address and length involved is aligned.
// Offsets are 64 bits wide; the numbers of threads and of steps fit in 31.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "tare/core/device/nest.hpp"

// Lets a kernel index a parameter without copying it to local memory. Cards before sm_70 lack that,
// and nvcc 12 compiles for one of them by default.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define TARE_GRID_CONSTANT
#else
#define TARE_GRID_CONSTANT __grid_constant__
#endif

namespace tare::core::device::detail {

using core::detail::Transfer;

inline constexpr Index vector_bytes = 16;
inline constexpr unsigned warp_threads = 32;
/// The unit in which the cache writes memory. One that two warps share is much slower to write.
inline constexpr int sector_bytes = 32;

/// A value that travels with the launch. Kernels take it as `TARE_GRID_CONSTANT`, so that indexing
/// it needs no copy on the stack.
struct Value {
  static constexpr Index capacity = 256;

  alignas(vector_bytes) std::byte bytes[capacity];
  unsigned size;

  /// The bytes, by a pointer that is not known to lead to a parameter. A warp reads a parameter one
  /// address after another, and any other memory all at once.
  __device__ const std::byte* as_memory() const {
    const std::byte* first = bytes;
#ifdef __CUDA_ARCH__
    asm("" : "+l"(first));
#endif
    return first;
  }
};

struct Block {
  std::byte* first;
  Index bytes;
};

/// Up to `capacity` blocks. The thread blocks from `starts[k]` to `starts[k + 1]` write the kth.
struct Batch {
  static constexpr unsigned capacity = 32;

  Block blocks[capacity];
  unsigned starts[capacity + 1];
};

__device__ inline void store_aligned(std::byte* to, const uint4& vector) {
  *reinterpret_cast<uint4*>(to) = vector;
}

/// The vector that starts with the next words.
template <class Word, class Next>
__device__ inline uint4 vector_of(const Next& next_word) {
  const auto next_four_bytes = [&] {
    unsigned bits = 0;
    for (unsigned shift = 0; shift != 32; shift += 8 * sizeof(Word)) {
      bits |= unsigned{next_word()} << shift;
    }
    return bits;
  };
  return {next_four_bytes(), next_four_bytes(), next_four_bytes(), next_four_bytes()};
}

/// One thread's part in repeating `period` bytes over a block that ends on a whole pattern.
///
/// `threads` vectors must be a whole number of patterns. Each thread then keeps one vector in
/// registers while neighbouring threads write neighbouring vectors. The first few threads also
/// write the words before the first aligned vector and after the last. There is at least one warp.
template <class Word>
__device__ inline void repeat(const Block block, const std::byte* pattern, unsigned period,
                              unsigned thread, unsigned threads) {
  constexpr unsigned size = sizeof(Word);
  const unsigned words = period / size;
  const auto word = [&](unsigned k) { return Transfer<Word>::load(pattern + Index{k} * size); };

  const auto gap =
      static_cast<Index>(-reinterpret_cast<std::uintptr_t>(block.first) % vector_bytes);
  const auto head = static_cast<unsigned>(gap < block.bytes ? gap : block.bytes);
  const Index vectors = (block.bytes - head) / vector_bytes;
  const auto tail = static_cast<unsigned>((block.bytes - head) % vector_bytes);
  if (thread < head / size) {
    Transfer<Word>::store(block.first + Index{thread} * size, word(thread % words));
  }
  if (thread < tail / size) {
    Transfer<Word>::store(block.first + block.bytes - Index{thread + 1} * size,
                          word(words - 1 - thread % words));
  }

  // Each warp's store starts at a multiple of its own length. It then shares no sector with
  // another.
  std::byte* const out = block.first + head;
  const auto skew =
      static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(out) / vector_bytes % warp_threads);
  const unsigned first = thread - skew + (thread < skew ? threads : 0);
  if (first >= vectors) return;

  unsigned phase = (head / size + first % words * unsigned{vector_bytes / size}) % words;
  const uint4 vector = vector_of<Word>([&] {
    const Word next = word(phase);
    phase = phase + 1 == words ? 0 : phase + 1;
    return next;
  });
  for (Index k = first; k < vectors; k += threads) store_aligned(out + k * vector_bytes, vector);
}

template <class Word>
__global__ void pattern_fill(const Block block, const TARE_GRID_CONSTANT Value value) {
  repeat<Word>(block, value.as_memory(), value.size, blockIdx.x * blockDim.x + threadIdx.x,
               gridDim.x * blockDim.x);
}

/// The pattern is in device memory.
template <class Word>
__global__ void pattern_broadcast(const Block block, const std::byte* pattern, unsigned period) {
  repeat<Word>(block, pattern, period, blockIdx.x * blockDim.x + threadIdx.x,
               gridDim.x * blockDim.x);
}

template <class Word>
__global__ void pattern_batch(const TARE_GRID_CONSTANT Batch batch,
                              const TARE_GRID_CONSTANT Value value) {
  unsigned k = 0;
  for (unsigned half = Batch::capacity / 2; half != 0; half /= 2) {
    if (blockIdx.x >= batch.starts[k + half]) k += half;
  }
  repeat<Word>(batch.blocks[k], value.as_memory(), value.size,
               (blockIdx.x - batch.starts[k]) * blockDim.x + threadIdx.x,
               (batch.starts[k + 1] - batch.starts[k]) * blockDim.x);
}

/// Rows that are each one block of the target. The aligned vectors that cover a row's sectors are
/// its slots, and the slots of all rows are numbered consecutively.
struct Rows {
  std::byte* first;
  Nest nest;  ///< One step for each row.
  int bytes;
  Divisor slots;   ///< Of each row: as many as the worst alignment needs.
  Divisor period;  ///< The words after which a row's source starts again.
  unsigned all_slots;
  unsigned slots_per_thread;
};

/// For a sector that is only partly written. Memory must read the rest before it can write it, and
/// does that far more slowly if it learns of it only when the sector leaves the cache.
__device__ inline void fetch_sector([[maybe_unused]] const std::byte* within) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(__cvta_generic_to_global(within)));
#endif
}

/// One thread's part in writing the rows. A slot that lies inside its row takes one store, and one
/// at either end takes a store for each word.
template <class Word>
__device__ inline void write_rows(const Rows& rows, const std::byte* __restrict__ from) {
  constexpr int size = sizeof(Word);
  constexpr int words = vector_bytes / size;
  unsigned slot = blockIdx.x * blockDim.x * rows.slots_per_thread + threadIdx.x;
  for (unsigned n = 0; n != rows.slots_per_thread && slot < rows.all_slots;
       ++n, slot += blockDim.x) {
    const auto [number, place] = rows.slots.divide(slot);
    const Loop at = rows.nest.offsets(number);
    std::byte* const row = rows.first + at.to;
    const int start = static_cast<int>(place * vector_bytes) -
                      static_cast<int>(reinterpret_cast<std::uintptr_t>(row) % sector_bytes);
    unsigned phase = rows.period.divide(start < 0 ? 0 : start / size).remainder;
    const auto next_word = [&] {
      const Word word = Transfer<Word>::load(from + at.from + Index{phase} * size);
      phase = phase + 1 == rows.period.value() ? 0 : phase + 1;
      return word;
    };
    if (0 <= start && start + vector_bytes <= rows.bytes) {
      store_aligned(row + start, vector_of<Word>(next_word));
      continue;
    }
    if (start - static_cast<int>(place % 2 * vector_bytes) < rows.bytes)
      fetch_sector(row + (start < 0 ? 0 : start < rows.bytes ? start : rows.bytes - 1));
    for (int k = 0; k != words; ++k) {
      const int offset = start + k * size;
      if (0 <= offset && offset < rows.bytes) Transfer<Word>::store(row + offset, next_word());
    }
  }
}

template <class Word>
__global__ void pattern_rows(const TARE_GRID_CONSTANT Rows rows,
                             const TARE_GRID_CONSTANT Value value) {
  write_rows<Word>(rows, value.as_memory());
}

template <class Word>
__global__ void copy_rows(const TARE_GRID_CONSTANT Rows rows, const std::byte* from) {
  write_rows<Word>(rows, from);
}

/// Moves one word for each step of the nest.
template <class Word>
__device__ inline void move_words(std::byte* to, const std::byte* from, const Nest& nest,
                                  unsigned steps) {
  for (unsigned step = blockIdx.x * blockDim.x + threadIdx.x; step < steps;
       step += gridDim.x * blockDim.x) {
    const Loop at = nest.offsets(step);
    if constexpr (sizeof(Word) == vector_bytes) {
      *reinterpret_cast<Word*>(to + at.to) = *reinterpret_cast<const Word*>(from + at.from);
    } else {
      Transfer<Word>::store(to + at.to, Transfer<Word>::load(from + at.from));
    }
  }
}

template <class Word>
__global__ void strided_copy(std::byte* to, const std::byte* from,
                             const TARE_GRID_CONSTANT Nest nest, unsigned steps) {
  move_words<Word>(to, from, nest, steps);
}

template <class Word>
__global__ void strided_fill(std::byte* to, const TARE_GRID_CONSTANT Value value,
                             const TARE_GRID_CONSTANT Nest nest, unsigned steps) {
  move_words<Word>(to, value.as_memory(), nest, steps);
}

}  // namespace tare::core::device::detail
