// The CUDA kernels that fill and copy; dispatch.hpp chooses among them. The kernels know bytes, not
// element types. `Word` is the widest unit to which every address and length involved is aligned.
// Offsets are 64 bits wide; thread numbers fit in 32.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "tare/core/loop_nest.hpp"

// Lets a kernel index a parameter without copying it to local memory. Cards before sm_70 lack that,
// and nvcc 12 compiles for one of them by default.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define TARE_GRID_CONSTANT
#else
#define TARE_GRID_CONSTANT __grid_constant__
#endif

namespace tare::core::device::detail {

using core::detail::Loop;
using core::detail::Transfer;

inline constexpr Index vector_bytes = 16;
inline constexpr unsigned warp_threads = 32;

/// A value that travels with the launch. Kernels take it as `TARE_GRID_CONSTANT`, so that indexing
/// it needs no copy on the stack.
struct Value {
  static constexpr Index capacity = 256;

  alignas(vector_bytes) std::byte bytes[capacity];
  unsigned size;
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

/// Loops, innermost first, whose steps are numbered consecutively.
struct Nest {
  Loop loops[max_rank + 1];
  unsigned depth;

  TARE_INLINE Loop offsets(Index step) const {
    Loop sum{0, 0, 0};
    for (unsigned k = 0; k != depth; ++k) {
      const Index outer = k + 1 == depth ? 0 : step / loops[k].count;
      const Index i = step - outer * loops[k].count;
      sum.to += i * loops[k].to;
      sum.from += i * loops[k].from;
      step = outer;
    }
    return sum;
  }
};

/// One thread's part in repeating `period` bytes over a block that ends on a whole pattern.
///
/// `threads` vectors must be a whole number of patterns. Each thread then keeps one vector in
/// registers while neighbouring threads write neighbouring vectors. The first few threads also
/// write the words before the first aligned vector and after the last. There is at least one warp.
template <class Word>
TARE_INLINE void repeat(const Block block, const std::byte* pattern, unsigned period,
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

  // Each warp's store starts at a multiple of its own length. One that splits a sector of the cache
  // with the next warp's is much slower.
  auto* const out = reinterpret_cast<uint4*>(block.first + head);
  const auto skew =
      static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(out) / vector_bytes % warp_threads);
  const unsigned first = thread - skew + (thread < skew ? threads : 0);
  if (first >= vectors) return;

  unsigned phase = (head / size + first % words * unsigned{vector_bytes / size}) % words;
  const auto next_four_bytes = [&] {
    unsigned bits = 0;
    for (unsigned shift = 0; shift != 32; shift += 8 * size) {
      bits |= unsigned{word(phase)} << shift;
      phase = phase + 1 == words ? 0 : phase + 1;
    }
    return bits;
  };
  const uint4 vector{next_four_bytes(), next_four_bytes(), next_four_bytes(), next_four_bytes()};
  for (Index k = first; k < vectors; k += threads) out[k] = vector;
}

template <class Word>
__global__ void pattern_fill(const Block block, const TARE_GRID_CONSTANT Value value) {
  repeat<Word>(block, value.bytes, value.size, blockIdx.x * blockDim.x + threadIdx.x,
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
  while (blockIdx.x >= batch.starts[k + 1]) ++k;
  repeat<Word>(batch.blocks[k], value.bytes, value.size,
               (blockIdx.x - batch.starts[k]) * blockDim.x + threadIdx.x,
               (batch.starts[k + 1] - batch.starts[k]) * blockDim.x);
}

/// Rows like `first`, at the offsets of `rows`, with `share` thread blocks for each.
template <class Word>
__global__ void pattern_rows(const Block first, const TARE_GRID_CONSTANT Nest rows, unsigned share,
                             const TARE_GRID_CONSTANT Value value) {
  const Block row{first.first + rows.offsets(blockIdx.x / share).to, first.bytes};
  repeat<Word>(row, value.bytes, value.size, blockIdx.x % share * blockDim.x + threadIdx.x,
               share * blockDim.x);
}

/// Moves one word for each step of the nest.
template <class Word>
TARE_INLINE void move_words(std::byte* to, const std::byte* from, const Nest& nest, Index steps,
                            Index thread, Index threads) {
  for (Index step = thread; step < steps; step += threads) {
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
                             const TARE_GRID_CONSTANT Nest nest, Index steps) {
  move_words<Word>(to, from, nest, steps, blockIdx.x * blockDim.x + threadIdx.x,
                   gridDim.x * blockDim.x);
}

template <class Word>
__global__ void strided_fill(std::byte* to, const TARE_GRID_CONSTANT Value value,
                             const TARE_GRID_CONSTANT Nest nest, Index steps) {
  move_words<Word>(to, value.bytes, nest, steps, blockIdx.x * blockDim.x + threadIdx.x,
                   gridDim.x * blockDim.x);
}

}  // namespace tare::core::device::detail
