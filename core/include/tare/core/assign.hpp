#pragma once

#include <bit>
#include <cstring>
#include <memory>

#include "tare/core/loop_nest.hpp"
#include "tare/core/pattern.hpp"

namespace tare::core {
namespace detail {

/// Runs the loops from `Level` down to 1, and hands the innermost to `row`.
template <std::size_t Level, std::size_t Rank, class Row>
__attribute__((always_inline)) inline void for_each_row(const LoopNest<Rank>& nest, std::byte* to,
                                                        const std::byte* from, const Row& row) {
  if constexpr (Level == 0) {
    row(to, from);
  } else {
    const Loop loop = nest.loops[Level];
    for (Index i = 0; i != loop.count; ++i) {
      for_each_row<Level - 1>(nest, to + i * loop.to, from + i * loop.from, row);
    }
  }
}

template <std::size_t Rank, class Row>
__attribute__((noinline)) void for_each_row(const LoopNest<Rank>& nest, const Row row) {
  for_each_row<LoopNest<Rank>::capacity - 1>(nest, nest.to, nest.from, row);
}

/// Four steps to a branch, which is what otherwise bounds a strided loop.
template <class Step>
__attribute__((always_inline)) inline void unrolled(Index count, const Step& step) {
  Index i = 0;
  for (Index fours = count >> 2; fours != 0; --fours, i += 4) {
    for (Index k = 0; k != 4; ++k) step(i + k);
  }
  if (__builtin_expect(count & 3, 0) == 0) return;
  for (; i != count; ++i) step(i);
}

/// Repeats `period` bytes from `pattern` over a block.
__attribute__((always_inline)) inline void fill_block(std::byte* to, std::size_t bytes,
                                                      const std::byte* pattern,
                                                      std::size_t period) {
  if (is_one_byte_repeated(pattern, period)) {
    std::memset(to, std::to_integer<int>(*pattern), bytes);
  } else {
    repeat_pattern(to, bytes, pattern, period, choose_stores(bytes));
  }
}

/// Below this many bytes, setting up a pattern costs more than its wider stores save.
inline constexpr Index shortest_patterned_row = 1024;

template <class T>
void fill_block(std::byte* to, Index count, const T value) {
  fill_block(to, static_cast<std::size_t>(count) * sizeof(T),
             reinterpret_cast<const std::byte*>(&value), sizeof(T));
}

template <class T, std::size_t Rank>
void fill_rows(const LoopNest<Rank>& nest, const T& value) {
  constexpr auto size = static_cast<Index>(sizeof(T));
  const Index count = nest.loops[0].count;
  const Index step = nest.loops[0].to;
  if (step != size) {
    for_each_row(nest, [=](std::byte* to, const std::byte*) {
      unrolled(count, [&](Index i) { std::memcpy(to + i * step, &value, size); });
    });
  } else if (count * size < shortest_patterned_row) {
    for_each_row(nest, [=](std::byte* to, const std::byte*) {
      for (Index i = 0; i != count; ++i) std::memcpy(to + i * size, &value, size);
    });
  } else {
    for_each_row(nest, [=](std::byte* to, const std::byte*) { fill_block(to, count, value); });
  }
}

/// Spreads a block over a strided row. Four-byte elements are read two at a time, since the loop
/// is bound by its loads and stores together.
template <Index Size>
__attribute__((always_inline)) inline void scatter(std::byte* to, Index step, const std::byte* from,
                                                   Index count) {
  Index i = 0;
  if constexpr (Size == 4 && std::endian::native == std::endian::little) {
    for (Index fours = count >> 2; fours != 0; --fours, i += 4) {
      for (Index k = i; k != i + 4; k += 2) {
        std::uint64_t pair = 0;
        std::memcpy(&pair, from + k * Size, 2 * Size);
        std::memcpy(to + k * step, &pair, Size);
        pair >>= 32;
        std::memcpy(to + (k + 1) * step, &pair, Size);
      }
    }
    if (__builtin_expect(count & 3, 0) == 0) return;
  }
  unrolled(count - i,
           [&](Index k) { std::memcpy(to + (i + k) * step, from + (i + k) * Size, Size); });
}

/// The target and the source do not overlap.
template <Index Size, std::size_t Rank>
void copy_rows(const LoopNest<Rank>& nest) {
  const Loop row = nest.loops[0];
  if (const Index period = nest.repeated_bytes(); period != 0) {
    fill_block(nest.to, static_cast<std::size_t>(nest.size() * Size), nest.from,
               static_cast<std::size_t>(period));
  } else if (nest.rows_are_blocks()) {
    const auto bytes = static_cast<std::size_t>(row.count * Size);
    for_each_row(nest, [=](std::byte* to, const std::byte* from) { std::memcpy(to, from, bytes); });
  } else if (row.to == Size && row.from == 0) {
    for_each_row(nest, [=](std::byte* __restrict to, const std::byte* __restrict from) {
      for (Index i = 0; i != row.count; ++i) std::memcpy(to + i * Size, from, Size);
    });
  } else if (row.from == Size) {
    for_each_row(nest, [=](std::byte* to, const std::byte* from) {
      scatter<Size>(to, row.to, from, row.count);
    });
  } else {
    for_each_row(nest, [=](std::byte* to, const std::byte* from) {
      unrolled(row.count,
               [&](Index i) { std::memcpy(to + i * row.to, from + i * row.from, Size); });
    });
  }
}

}  // namespace detail

/// Sets every element to `value`.
template <detail::Writable Target>
void fill(const Target& target, const typename Target::value_type& value) {
  if (target.empty()) return;
  if constexpr (std::is_same_v<typename Target::layout_type, LayoutStride>) {
    detail::fill_rows(detail::plan_fill(target), value);
  } else {
    detail::fill_block(detail::first_byte(target), target.size(), value);
  }
}

/// `target[...] = source`, with NumPy's broadcasting. Views that overlap behave as if the source
/// had been copied first, and only then is memory allocated.
template <class Target, detail::AssignableTo<Target> Source>
void assign(const Target& target, const Source& source) {
  using T = typename Target::value_type;
  constexpr auto size = static_cast<Index>(sizeof(T));
  const auto strides = detail::broadcast_strides(source, target.extents());
  if (target.empty()) return;

  const auto nest = detail::plan(target, detail::first_byte(source), strides);
  const detail::Overlap overlap = detail::overlap(nest);
  if (overlap == detail::Overlap::none) {
    detail::copy_rows<size>(nest);
  } else if (overlap == detail::Overlap::partial) {
    const auto bytes =
        std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(source.size() * size));
    const View<T, Source::rank(), LayoutRight, ByteAccess> staged(bytes.get(), {source.extents()});
    assign(staged, source);
    assign(target, staged);
  }
}

/// Broadcasts one value.
template <detail::Writable Target>
void assign(const Target& target, const typename Target::value_type& value) {
  fill(target, value);
}

/// Like `assign`, but the extents must be equal. The order of arguments is std::copy's.
template <class Target, detail::AssignableTo<Target> Source>
  requires(Source::rank() == Target::rank())
void copy(const Source& source, const Target& target) {
  detail::require_equal_extents(source, target);
  assign(target, source);
}

}  // namespace tare::core
