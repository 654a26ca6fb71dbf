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
  unsigned vectors_per_thread = 2;  ///< At least.
};

namespace detail {

template <class T>
using WordOf = std::conditional_t<alignof(T) % 4 == 0, std::uint32_t, std::uint8_t>;

inline constexpr Index most_threads = Index{1} << 30;
/// A longer source is copied, since rounding the grid up to its period could double the grid.
inline constexpr Index longest_pattern = 4096;
/// A shorter row seldom holds a whole vector, and is written by words.
inline constexpr Index shortest_row = 2 * vector_bytes;

inline Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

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

/// What a kernel reads: a value that travels with the launch, or else the nest's own source.
template <std::size_t Rank>
Value source_of(const LoopNest<Rank>&, const Value& value) {
  return value;
}
template <std::size_t Rank>
const std::byte* source_of(const LoopNest<Rank>& nest, std::nullptr_t) {
  return nest.from;
}

/// Whether the target has rows without gaps, each of which copies a block or repeats an element.
template <std::size_t Rank>
bool has_rows(const LoopNest<Rank>& nest) {
  const auto [count, to, from] = nest.loops[0];
  return to == nest.element_size && (from == to || from == 0) && count * to >= shortest_row;
}

/// Launches a kernel that writes such rows.
template <class Word, std::size_t Rank, class Kernel, class Source>
void launch_by_row(Kernel kernel, const LoopNest<Rank>& whole, const Source& value,
                   cudaStream_t stream, const LaunchShape& shape) {
  for_each_part(whole, longest_part, [&](const LoopNest<Rank>& nest) {
    const Index bytes = nest.loops[0].count * nest.element_size;
    // All rows start at multiples of `step` from each other, and so at most `skew` into a sector.
    Index step = sector_bytes;
    for (std::size_t k = 1; k != nest.capacity; ++k) step = std::gcd(step, nest.loops[k].to);
    const Index skew =
        sector_bytes - step + static_cast<Index>(reinterpret_cast<std::uintptr_t>(nest.to) % step);
    const Index slots = divide_up(skew + bytes, sector_bytes) * (sector_bytes / vector_bytes);
    const Index period = nest.loops[0].from == 0 ? nest.element_size : bytes;
    Rows rows{nest.to,
              {},
              static_cast<int>(bytes),
              Divisor(slots),
              Divisor(period / Index{sizeof(Word)}),
              static_cast<unsigned>(nest.size() / nest.loops[0].count * slots),
              shape.vectors_per_thread};
    rows.nest.add(nest, 1);
    launch(kernel, divide_up(rows.all_slots, Index{shape.threads} * shape.vectors_per_thread),
           shape.threads, stream, rows, source_of(nest, value));
  });
}

/// Launches a kernel that moves one word in each step, with an element's words innermost.
template <class Word, std::size_t Rank, class Kernel, class Source>
void launch_by_word(Kernel kernel, LoopNest<Rank> whole, const Source& value, cudaStream_t stream) {
  constexpr Index word = sizeof(Word);
  constexpr unsigned threads = 256;
  // Rows that are blocks on both sides are just words, whatever their elements.
  if (whole.rows_are_blocks()) {
    whole.loops[0] = {whole.loops[0].count * whole.element_size / word, word, word};
    whole.element_size = word;
  }
  for_each_part(whole, longest_part, [&](const LoopNest<Rank>& nest) {
    Nest words;
    if (nest.element_size != word) words.add({nest.element_size / word, word, word});
    words.add(nest, 0);
    const Index steps = nest.size() * nest.element_size / word;
    launch(kernel, divide_up(steps, Index{4} * threads), threads, stream, nest.to,
           source_of(nest, value), words, static_cast<unsigned>(steps));
  });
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
    launch_by_word<uint4>(strided_copy<uint4>, nest, nullptr, stream);
  } else if (has_rows(nest)) {
    launch_by_row<Word>(copy_rows<Word>, nest, nullptr, stream, {});
  } else {
    launch_by_word<Word>(strided_copy<Word>, nest, nullptr, stream);
  }
}

/// `value` is one element, on the host.
template <class Word, std::size_t Rank>
void fill_nest(LoopNest<Rank> nest, const std::byte* value, cudaStream_t stream,
               const LaunchShape& shape) {
  core::detail::require(
      shape.threads >= warp_threads && shape.threads <= 1024 && shape.vectors_per_thread > 0,
      "a launch shape has 32 to 1024 threads, with at least one vector each");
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
    launch(pattern_fill<Word>, blocks_for(row.bytes, size, shape), shape.threads, stream, row,
           pack(value, size));
  } else if (has_rows(nest)) {
    launch_by_row<Word>(pattern_rows<Word>, nest, pack(value, size), stream, shape);
  } else {
    launch_by_word<Word>(strided_fill<Word>, nest, pack(value, size), stream);
  }
}

/// Gathers blocks, and fills each `Batch::capacity` of them with one launch.
template <class Word>
class BatchFiller {
 public:
  BatchFiller(const std::byte* value, Index size, cudaStream_t stream)
      : value_(pack(value, size)), stream_(stream) {}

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
    std::fill(batch_.starts + count_ + 1, std::end(batch_.starts), batch_.starts[count_]);
    launch(pattern_batch<Word>, batch_.starts[count_], shape_.threads, stream_, batch_, value_);
    count_ = 0;
  }

 private:
  Value value_;
  LaunchShape shape_{.vectors_per_thread = 4};  ///< Each thread must first find its block.
  cudaStream_t stream_;
  Batch batch_{};
  unsigned count_ = 0;
};

}  // namespace detail
}  // namespace tare::core::device
