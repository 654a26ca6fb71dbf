// Chooses the kernel and its grid for a planned fill or copy.
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tare/core/device/kernels.hpp"
#include "tare/core/device/runtime.hpp"

namespace tare::core::device {

/// How pattern stores are spread over threads. The `gpu-sweep` suite measures the alternatives.
struct LaunchShape {
  unsigned threads = 256;
  unsigned vectors_per_thread = 2;  ///< At least. Long patterns, rows and batches get more.
};

namespace detail {

using core::detail::LoopNest;

template <class T>
using WordOf = std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, std::uint8_t>;

inline constexpr Index most_threads = Index{1} << 30;
/// A longer source is copied, since rounding the grid up to its period could double the grid.
inline constexpr Index longest_pattern = 4096;
/// What one warp stores at once.
inline constexpr Index shortest_patterned_row = warp_threads * vector_bytes;

inline Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

/// A warp reads a `Value` one address after another, unlike a pattern in device memory. So the more
/// reads it takes, the more vectors each thread gets, until the stores outweigh them.
template <class Word>
LaunchShape suited_to(Index period, LaunchShape shape = {}) {
  core::detail::require(
      shape.threads >= warp_threads && shape.threads <= 1024 && shape.vectors_per_thread > 0,
      "a launch shape has 32 to 1024 threads, with at least one vector each");
  constexpr Index reads_that_a_store_hides = 12;
  const Index unlike_vectors =
      std::min<Index>(period / std::gcd(period, vector_bytes), warp_threads);
  const Index reads = unlike_vectors * vector_bytes / Index{sizeof(Word)};
  shape.vectors_per_thread =
      std::max(shape.vectors_per_thread, static_cast<unsigned>(reads / reads_that_a_store_hides));
  return shape;
}

/// For kernels whose threads must also find their row or their array before they store.
template <class Word>
LaunchShape suited_to_a_search(Index period, LaunchShape shape = {}) {
  shape = suited_to<Word>(period, shape);
  shape.vectors_per_thread = std::max(shape.vectors_per_thread, 8U);
  return shape;
}

/// Enough thread blocks for `bytes`, rounded up until one sweep of them is whole patterns.
inline Index blocks_for(Index bytes, Index period, const LaunchShape& shape) {
  const Index sweep = shape.threads * vector_bytes;
  const Index wanted =
      std::min(divide_up(bytes, sweep * shape.vectors_per_thread), most_threads / shape.threads);
  const Index multiple = period / std::gcd(period, sweep);
  return divide_up(wanted, multiple) * multiple;
}

inline Value pack(const std::byte* bytes, Index size) {
  Value value{};
  std::memcpy(value.bytes, bytes, static_cast<std::size_t>(size));
  value.size = static_cast<unsigned>(size);
  return value;
}

template <std::size_t Rank>
Nest loops_from(std::size_t first, const LoopNest<Rank>& nest, Nest result = {}) {
  // GCC 16 cannot tell that the depth is within the capacity, and would warn.
  const std::size_t depth = std::min(nest.depth, LoopNest<Rank>::capacity);
  for (std::size_t k = first; k < depth; ++k) result.loops[result.depth++] = nest.loops[k];
  return result;
}

/// Launches a kernel that moves one word in each step, with the words of a run innermost. A run is
/// a whole row where rows are blocks on both sides, and one element otherwise.
template <class Word, std::size_t Rank, class Kernel, class Source>
void launch_by_word(Kernel kernel, const LoopNest<Rank>& nest, const Source& source,
                    cudaStream_t stream) {
  constexpr Index word = sizeof(Word);
  const bool whole_rows = nest.rows_are_blocks();
  const Index run = nest.element_size * (whole_rows ? nest.loops[0].count : 1);
  Nest words{};
  if (run != word) words.loops[words.depth++] = {run / word, word, word};
  const Index steps = nest.size() * nest.element_size / word;
  constexpr unsigned threads = 256;
  launch(kernel, std::min(divide_up(steps, Index{4} * threads), most_threads / threads), threads,
         stream, nest.to, source, loops_from(whole_rows ? 1 : 0, nest, words), steps);
}

template <std::size_t Rank>
bool moves_in_vectors(const LoopNest<Rank>& nest) {
  const bool whole_rows = nest.rows_are_blocks();
  auto bits = static_cast<Index>(reinterpret_cast<std::uintptr_t>(nest.to) |
                                 reinterpret_cast<std::uintptr_t>(nest.from));
  bits |= nest.element_size * (whole_rows ? nest.loops[0].count : 1);
  for (std::size_t k = whole_rows ? 1 : 0; k < nest.depth; ++k) {
    bits |= nest.loops[k].to | nest.loops[k].from;
  }
  return bits % vector_bytes == 0;
}

/// The target and the source do not overlap.
template <class Word, std::size_t Rank>
void copy_nest(const LoopNest<Rank>& nest, cudaStream_t stream) {
  const Index bytes = nest.size() * nest.element_size;
  const Index period = nest.repeated_bytes();
  if (period == bytes || (nest.depth == 1 && nest.rows_are_blocks())) {
    check(cudaMemcpyAsync(nest.to, nest.from, static_cast<std::size_t>(bytes),
                          cudaMemcpyDeviceToDevice, stream),
          "cudaMemcpyAsync");
  } else if (period != 0 && period <= std::max(longest_pattern, nest.element_size)) {
    const LaunchShape shape{};
    launch(pattern_broadcast<Word>, blocks_for(bytes, period, shape), shape.threads, stream,
           Block{nest.to, bytes}, nest.from, static_cast<unsigned>(period));
  } else if (moves_in_vectors(nest)) {
    launch_by_word<uint4>(strided_copy<uint4>, nest, nest.from, stream);
  } else {
    launch_by_word<Word>(strided_copy<Word>, nest, nest.from, stream);
  }
}

/// `value` is one element, on the host.
template <class Word, std::size_t Rank>
void fill_nest(LoopNest<Rank> nest, const std::byte* value, cudaStream_t stream,
               LaunchShape shape) {
  const Index size = nest.element_size;
  const Block row{nest.to, nest.loops[0].count * size};
  if (nest.target_is_one_block() &&
      core::detail::is_one_byte_repeated(value, static_cast<std::size_t>(size))) {
    check(cudaMemsetAsync(row.first, std::to_integer<int>(*value),
                          static_cast<std::size_t>(row.bytes), stream),
          "cudaMemsetAsync");
  } else if (size > Value::capacity) {
    const Scratch staged(size, stream);
    check(cudaMemcpyAsync(staged.data(), value, static_cast<std::size_t>(size),
                          cudaMemcpyHostToDevice, stream),
          "cudaMemcpyAsync");
    nest.from = staged.data();
    copy_nest<Word>(nest, stream);
  } else if (nest.target_is_one_block()) {
    shape = suited_to<Word>(size, shape);
    launch(pattern_fill<Word>, blocks_for(row.bytes, size, shape), shape.threads, stream, row,
           pack(value, size));
  } else if (nest.loops[0].to == size && row.bytes >= shortest_patterned_row) {
    shape = suited_to_a_search<Word>(size, shape);
    const Index warps = divide_up(row.bytes, shortest_patterned_row * shape.vectors_per_thread);
    shape.threads = static_cast<unsigned>(std::min<Index>(shape.threads, warp_threads * warps));
    const Index share = blocks_for(row.bytes, size, shape);
    const Index blocks = nest.size() / nest.loops[0].count * share;
    core::detail::require(blocks <= INT32_MAX, "fill: the view has too many rows for one launch");
    launch(pattern_rows<Word>, blocks, shape.threads, stream, row, loops_from(1, nest),
           static_cast<unsigned>(share), pack(value, size));
  } else {
    launch_by_word<Word>(strided_fill<Word>, nest, pack(value, size), stream);
  }
}

/// Gathers blocks, and fills each `Batch::capacity` of them with one launch.
template <class Word>
class BatchFiller {
 public:
  BatchFiller(const std::byte* value, Index size, cudaStream_t stream)
      : value_(pack(value, size)), shape_(suited_to_a_search<Word>(size)), stream_(stream) {}

  void add(const Block& block) {
    if (block.bytes == 0) return;
    if (count_ == Batch::capacity) flush();
    batch_.blocks[count_] = block;
    batch_.starts[count_ + 1] =
        batch_.starts[count_] + static_cast<unsigned>(blocks_for(block.bytes, value_.size, shape_));
    ++count_;
  }

  void flush() {
    if (count_ == 0) return;
    launch(pattern_batch<Word>, batch_.starts[count_], shape_.threads, stream_, batch_, value_);
    count_ = 0;
  }

 private:
  Value value_;
  LaunchShape shape_;
  cudaStream_t stream_;
  Batch batch_{};
  unsigned count_ = 0;
};

}  // namespace detail
}  // namespace tare::core::device
