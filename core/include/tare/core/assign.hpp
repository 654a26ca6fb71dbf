// Filling a view with a value, and assigning one view to another, on the host. loop_nest.hpp plans
// the loops, and this file runs them.
#pragma once

#include <bit>
#include <cstring>
#include <memory>

#include "tare/core/loop_nest.hpp"
#include "tare/core/pattern.hpp"
#include "tare/core/short_rows.hpp"

namespace tare::core {
namespace detail {

/// Runs the loops from `Level` down, and leaves those from `Inner` down to `row`.
template <std::size_t Level, std::size_t Inner, std::size_t Rank, class Row>
__attribute__((always_inline)) inline void run_loops(const LoopNest<Rank>& nest, std::byte* to,
                                                     const std::byte* from, const Row& row) {
  if constexpr (Level == Inner) {
    row(to, from);
  } else {
    const Loop loop = nest.loops[Level];
    for (Index i = 0; i != loop.count; ++i) {
      run_loops<Level - 1, Inner>(nest, to + i * loop.to, from + i * loop.from, row);
    }
  }
}

template <std::size_t Inner = 0, std::size_t Rank, class Row>
__attribute__((noinline)) void for_each_row(const LoopNest<Rank>& nest, const Row row) {
  run_loops<LoopNest<Rank>::capacity - 1, Inner>(nest, nest.to, nest.from, row);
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

/// Below this many bytes, setting up a pattern costs more than its wider stores save.
inline constexpr Index shortest_patterned_row = 1024;

template <class T>
void fill_block(std::byte* to, Index count, const T& value) {
  repeat_pattern<sizeof(T)>(to, static_cast<std::size_t>(count) * sizeof(T),
                            reinterpret_cast<const std::byte*>(&value), store_policy);
}

template <class T, std::size_t Rank>
void fill_rows(const LoopNest<Rank>& nest, const T& value) {
  constexpr auto size = static_cast<Index>(sizeof(T));
  const Index count = nest.loops[0].count;
  const Index step = nest.loops[0].to;
  if (step != size) {
    for_each_row(nest, [=](std::byte* to, const std::byte*) {
#ifdef __clang__
      // Hides where the row starts, or Clang advances four pointers in each of the outer loops.
      asm("" : "+r"(to));
#endif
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

/// Each row of the target and of the source is one block of memory.
template <std::size_t Rank>
void copy_blocks(const LoopNest<Rank>& nest) {
  const auto bytes = static_cast<std::size_t>(nest.loops[0].count * nest.element_size);
  if constexpr (Rank >= 2) {
    if (shortest_short_row <= bytes && bytes <= longest_short_row) {
      const RowCopier copy = copier_for(bytes, store_policy.avx2);
      return for_each_row<1>(
          nest, [copy, bytes, &rows = nest.loops[1]](std::byte* to, const std::byte* from) {
            copy(to, from, bytes, rows);
          });
    }
  }
  for_each_row(nest, [=](std::byte* to, const std::byte* from) { std::memcpy(to, from, bytes); });
}

/// The target and the source do not overlap.
template <Index Size, std::size_t Rank>
void copy_rows(const LoopNest<Rank>& nest) {
  const Loop row = nest.loops[0];
  if (const Index period = nest.repeated_bytes(); period != 0) {
    repeat_elements<Size>(nest.to, static_cast<std::size_t>(nest.size() * Size), nest.from,
                          static_cast<std::size_t>(period), store_policy);
  } else if (nest.rows_are_blocks()) {
    copy_blocks(nest);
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

/// Copies or repeats one contiguous run of the source over a contiguous target, which needs no
/// plan. Returns false, having written nothing, if the views are not that simple or if they
/// overlap.
template <class Target, std::size_t Rank>
__attribute__((always_inline)) inline bool assign_one_run(const Target& target,
                                                          const std::byte* from,
                                                          const Strides<Rank>& strides) {
  constexpr std::size_t size = sizeof(typename Target::value_type);
  Index run = 1;
  bool repeats = false;
  for (std::size_t k = 0; k != Rank; ++k) {
    const std::size_t r = Target::mapping_type::dimension(Rank - 1 - k);
    if (strides[r] == run && !repeats) {
      run *= target.extent(r);
    } else if (strides[r] == 0) {
      repeats = repeats || target.extent(r) != 1;
    } else {
      return false;
    }
  }
  std::byte* const to = first_byte(target);
  const std::size_t bytes = static_cast<std::size_t>(target.size()) * size;
  const std::size_t period = static_cast<std::size_t>(run) * size;
  const auto ahead = reinterpret_cast<std::uintptr_t>(from) - reinterpret_cast<std::uintptr_t>(to);
  if (ahead < bytes || -ahead < period) return false;
  if (repeats) {
    repeat_elements<size>(to, bytes, from, period, store_policy);
  } else {
    std::memcpy(to, from, bytes);
  }
  return true;
}

/// Any assignment to a target that is not empty. It is kept out of line, so that the callers which
/// need no plan do not set up its stack frame.
template <class Target, class Source>
__attribute__((noinline)) void assign_by_plan(const Target& target, const Source& source) {
  using T = typename Target::value_type;
  constexpr auto size = static_cast<Index>(sizeof(T));
  const auto nest = plan(target, first_byte(source), broadcast_strides(source, target.extents()));
  const Overlap shared = overlap(nest);
  if (shared == Overlap::none) {
    copy_rows<size>(nest);
  } else if (shared == Overlap::partial) {
    const auto bytes =
        std::make_unique_for_overwrite<std::byte[]>(static_cast<std::size_t>(source.size() * size));
    const View<T, Source::rank(), LayoutRight, ByteAccess> staged(bytes.get(), {source.extents()});
    assign_by_plan(staged, source);
    assign_by_plan(target, staged);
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
__attribute__((always_inline)) inline void assign(const Target& target, const Source& source) {
  [[maybe_unused]] const auto strides = detail::broadcast_strides(source, target.extents());
  if (target.empty()) return;
  if constexpr (!std::is_same_v<typename Target::layout_type, LayoutStride>) {
    if (detail::assign_one_run(target, detail::first_byte(source), strides)) return;
  }
  // Copies, so that only this path has to put the views into memory.
  detail::assign_by_plan(Target(target), Source(source));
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
