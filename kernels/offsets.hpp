#pragma once

#include <span>
#include <utility>

#include "kernels/shape.hpp"

// Batches of single slices and lookups, at indices that are read from memory. Each pair compiles to
// the same instructions. How it takes its arguments decides the registers, and an unlucky one (rbp
// as a base) costs either side 5% on a busy core: compare the machine code after a change.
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
  Index offset = 0;
#pragma GCC unroll 8
  for (std::size_t position = 0; position != Rank; ++position) {
    const std::size_t r = dimension<L, Rank>(position);
    const Index index = position < Given ? at[r] : 0;
    offset = L == Layout::strided ? offset + index * array.strides[r]
                                  : offset * array.extents[r] + index;
  }
  return offset;
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_pointers(const RawArray<Rank>& given, Picks<Rank> picks, const float** out) {
  const RawArray<Rank> array = given;
  for (const Shape<Rank>& at : picks) *out++ = array.data + raw_offset<L, Rank - 1>(array, at);
}

/// Slices out one row along the fastest dimension, and takes its pointer.
template <class A, Layout L, std::size_t Rank, class View>
TARE_KERNEL void view_pointers(const View view, Picks<Rank> picks, const float** out) {
  const auto specifier = []<std::size_t R>(const Shape<Rank>& at) __attribute__((always_inline)) {
    if constexpr (R == dimension<L, Rank>(Rank - 1)) {
      return All{};
    } else {
      return at[R];
    }
  };
  [&]<std::size_t... R>(std::index_sequence<R...>) __attribute__((always_inline)) {
    for (const Shape<Rank>& at : picks) {
      *out++ = A::data(A::slice(view, specifier.template operator()<R>(at)...));
    }
  }
  (std::make_index_sequence<Rank>{});
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_slices(const RawArray<Rank>& array, Picks<Rank> picks,
                            Sliced<Rank>* __restrict out) {
  constexpr std::size_t dropped = dimension<L, Rank>(0);
  constexpr std::size_t narrowed = dimension<L, Rank>(1);
  for (const Shape<Rank>& pick : picks) {
    const Shape<Rank> at = pick;
    out->data = array.data + raw_offset<L, 2>(array, at);
#pragma GCC unroll 8
    for (std::size_t kept = 0; kept != Rank - 1; ++kept) {
      const std::size_t r = dropped == 0 ? kept + 1 : kept;
      out->extents[kept] = array.extents[r] - (r == narrowed ? at[r] : 0);
      if (L == Layout::strided) out->strides[kept] = array.strides[r];
    }
    ++out;
  }
}

/// Indexes the slowest dimension, takes the tail of the next, and keeps the rest.
template <class A, Layout L, std::size_t Rank, class View>
TARE_KERNEL void view_slices(const View& view, Picks<Rank> picks, Sliced<Rank>* __restrict out) {
  const auto specifier = [&]<std::size_t R>(const Shape<Rank>& at) __attribute__((always_inline)) {
    if constexpr (R == dimension<L, Rank>(0)) {
      return at[R];
    } else if constexpr (R == dimension<L, Rank>(1)) {
      return Between{at[R], A::extent(view, R)};
    } else {
      return All{};
    }
  };
  [&]<std::size_t... R>(std::index_sequence<R...>) __attribute__((always_inline)) {
    for (const Shape<Rank>& at : picks) {
      const auto sliced = A::slice(view, specifier.template operator()<R>(at)...);
      out->data = A::data(sliced);
#pragma GCC unroll 8
      for (std::size_t kept = 0; kept != Rank - 1; ++kept) {
        out->extents[kept] = A::extent(sliced, kept);
        if (L == Layout::strided) out->strides[kept] = A::stride(sliced, kept);
      }
      ++out;
    }
  }
  (std::make_index_sequence<Rank>{});
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_gather(const RawArray<Rank>& array, Picks<Rank> picks, float* __restrict out) {
  for (const Shape<Rank>& at : picks) *out++ = array.data[raw_offset<L, Rank>(array, at)];
}

template <class A, std::size_t Rank, class View>
TARE_KERNEL void view_gather(const View& view, Picks<Rank> picks, float* __restrict out) {
  [&]<std::size_t... R>(std::index_sequence<R...>) __attribute__((always_inline)) {
    for (const Shape<Rank>& at : picks) *out++ = A::at(view, at[R]...);
  }
  (std::make_index_sequence<Rank>{});
}

}  // namespace tare::kernels
