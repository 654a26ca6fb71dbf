// Batches of single slices and lookups, at indices that are read from memory. A reference and its
// variant share one loop and differ only in how they work out one result, so that each pair
// compiles to the same instructions. Compare the machine code after a change.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "kernels/shape.hpp"

namespace tare::kernels {

template <std::size_t Rank>
using Picks = std::span<const Shape<Rank>>;

/// What a slice that drops one dimension amounts to. Strides are filled in only where they are
/// not implied by the layout.
template <std::size_t Rank>
struct alignas(32) Sliced {
  const float* data;
  Shape<Rank - 1> extents;
  Shape<Rank - 1> strides;
};

/// The offset of `at`, with all but its `Given` slowest indices taken as 0.
template <Layout L, std::size_t Given, std::size_t Rank>
TARE_FLATTEN Index raw_offset(const RawArray<Rank>& array, const Shape<Rank>& at) {
  return [&]<std::size_t... P>(std::index_sequence<P...>) TARE_INLINED {
    const Index indices[] = {(P < Given ? at[dimension<L, Rank>(P)] : 0)...};
    Index offset = 0;
    if constexpr (L == Layout::strided) {
      ((offset += indices[P] * array.strides[P]), ...);
    } else if constexpr (Given < Rank) {
      const Shape<Rank> strides = packed_strides<L>(array.extents);
      ((offset += indices[P] * strides[dimension<L, Rank>(P)]), ...);
    } else {
      ((offset = offset * array.extents[dimension<L, Rank>(P)] + indices[P]), ...);
    }
    return offset;
  }(std::make_index_sequence<Rank>{});
}

/// The address at that offset. A strided one is added up as an integer, which lets Clang scale the
/// strides once and not every term.
template <Layout L, std::size_t Given, std::size_t Rank>
TARE_FLATTEN const float* raw_address(const RawArray<Rank>& array, const Shape<Rank>& at) {
  const Index offset = raw_offset<L, Given>(array, at);
  if (L != Layout::strided) return array.data + offset;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<const float*>(reinterpret_cast<std::uintptr_t>(array.data) +
                                        static_cast<std::uintptr_t>(offset) * sizeof(float));
}

/// Has `work(array, pick, result)` fill in one result for each pick. It gets a copy of the array's
/// descriptor, which no store to a result can change. Clang's unrolling is fixed,
/// since it would choose it from the size of the body before it has simplified that body.
template <class Array, std::size_t Rank, class Result, class Work>
TARE_FLATTEN void for_each_pick(const Array& given, Picks<Rank> picks, Result* out, Work work) {
  Array array = given;
  const std::size_t count = picks.size();
#ifdef __clang__
#pragma unroll 4
#endif
  for (std::size_t k = 0; k != count; ++k) work(array, picks[k], out[k]);
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_pointers(const RawArray<Rank>& given, Picks<Rank> picks, const float** out) {
  for_each_pick(given, picks, out, [](auto& array, auto& at, auto& pointer) TARE_INLINED {
    pointer = raw_address<L, Rank - 1>(array, at);
  });
}

/// Slices out one row along the fastest dimension.
template <class A, Layout L, std::size_t Rank, class View, std::size_t... R>
TARE_FLATTEN auto row_at(const View& view, const Shape<Rank>& at, std::index_sequence<R...>) {
  const auto specifier = [&]<std::size_t D>() TARE_INLINED {
    if constexpr (D == dimension<L, Rank>(Rank - 1)) {
      return All{};
    } else {
      return at[D];
    }
  };
  return A::slice(view, specifier.template operator()<R>()...);
}

template <class A, Layout L, std::size_t Rank, class View>
TARE_KERNEL void view_pointers(const View& given, Picks<Rank> picks, const float** out) {
  for_each_pick(given, picks, out, [](const View& view, auto& at, auto& pointer) TARE_INLINED {
    pointer = A::data(row_at<A, L>(view, at, std::make_index_sequence<Rank>{}));
  });
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_slices(const RawArray<Rank>& given, Picks<Rank> picks, Sliced<Rank>* out) {
  constexpr std::size_t dropped = dimension<L, Rank>(0);
  constexpr std::size_t narrowed = dimension<L, Rank>(1);
  for_each_pick(given, picks, out, [](auto& array, auto& at, auto& result) TARE_INLINED {
    Sliced<Rank> block;
    block.data = raw_address<L, 2>(array, at);
#pragma GCC unroll 8
    for (std::size_t kept = 0; kept != Rank - 1; ++kept) {
      const std::size_t r = dropped == 0 ? kept + 1 : kept;
      block.extents[kept] = array.extents[r] - (r == narrowed ? at[r] : 0);
      block.strides[kept] = array.strides[r];
    }
    result.data = block.data;
#pragma GCC unroll 8
    for (std::size_t kept = 0; kept != Rank - 1; ++kept) {
      result.extents[kept] = block.extents[kept];
      if (L == Layout::strided) result.strides[kept] = block.strides[kept];
    }
  });
}

/// Indexes the slowest dimension, takes the tail of the next, and keeps the rest.
template <class A, Layout L, std::size_t Rank, class View, std::size_t... R>
TARE_FLATTEN auto block_at(const View& view, const Shape<Rank>& at, std::index_sequence<R...>) {
  const auto specifier = [&]<std::size_t D>() TARE_INLINED {
    if constexpr (D == dimension<L, Rank>(0)) {
      return at[D];
    } else if constexpr (D == dimension<L, Rank>(1)) {
      return Between{at[D], A::extent(view, D)};
    } else {
      return All{};
    }
  };
  return A::slice(view, specifier.template operator()<R>()...);
}

template <class A, Layout L, std::size_t Rank, class View>
TARE_KERNEL void view_slices(const View& given, Picks<Rank> picks, Sliced<Rank>* out) {
  for_each_pick(given, picks, out, [](const View& view, auto& at, auto& result) TARE_INLINED {
    auto block = block_at<A, L>(view, at, std::make_index_sequence<Rank>{});
    result.data = A::data(std::as_const(block));
#pragma GCC unroll 8
    for (std::size_t kept = 0; kept != Rank - 1; ++kept) {
      result.extents[kept] = A::extent(std::as_const(block), kept);
      if (L == Layout::strided) result.strides[kept] = A::stride(std::as_const(block), kept);
    }
  });
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_gather(const RawArray<Rank>& given, Picks<Rank> picks, float* out) {
  for_each_pick(given, picks, out, [](auto& array, auto& at, float& element) TARE_INLINED {
    element = array.data[raw_offset<L, Rank>(array, at)];
  });
}

template <class A, std::size_t Rank, class View, std::size_t... R>
TARE_FLATTEN float element_at(const View& view, const Shape<Rank>& at, std::index_sequence<R...>) {
  return A::at(view, at[R]...);
}

template <class A, std::size_t Rank, class View>
TARE_KERNEL void view_gather(const View& given, Picks<Rank> picks, float* out) {
  for_each_pick(given, picks, out, [](const View& view, auto& at, float& element) TARE_INLINED {
    element = element_at<A>(view, at, std::make_index_sequence<Rank>{});
  });
}

}  // namespace tare::kernels
