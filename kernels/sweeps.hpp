// The timed loops of the `view` families that visit every element, by hand and through a view.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "kernels/offsets.hpp"

// The core picks its vector width at run time, so a fair reference does too.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define TARE_BEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define TARE_BEST_VECTORS TARE_KERNEL
#endif

// Promises that a loop's stores do not feed its loads, which saves a test for overlap in each row.
#ifdef __clang__
#define TARE_NO_OVERLAP _Pragma("clang loop vectorize(assume_safety)")
#else
#define TARE_NO_OVERLAP _Pragma("GCC ivdep")
#endif

// Loops over whole row-major or strided arrays.
namespace tare::kernels {

/// Nested loops that advance a pointer into each array.
template <std::size_t R = 0, std::size_t Rank, class Row>
TARE_FLATTEN void raw_rows(const RawArray<Rank>& to, const RawArray<Rank>& from, float* target,
                           const float* source, const Row& row) {
  if constexpr (R == Rank - 1) {
    row(target, source);
  } else {
    for (Index i = 0; i != to.extents[R]; ++i) {
      raw_rows<R + 1>(to, from, target + i * to.strides[R], source + i * from.strides[R], row);
    }
  }
}

template <Layout L, std::size_t Rank>
TARE_FLATTEN Index raw_step(const RawArray<Rank>& array) {
  return L == Layout::strided ? array.strides[Rank - 1] : 1;
}

/// How a reference reaches the elements of a `RawArray`, with the names that an adapter uses.
template <Layout L>
struct RawIndexing {
  template <std::size_t Rank>
  TARE_FLATTEN static Index extent(const RawArray<Rank>& array, std::size_t r) {
    return array.extents[r];
  }
  template <std::size_t Rank, class... Indices>
  TARE_FLATTEN static float& at(const RawArray<Rank>& array, Indices... indices) {
    return array.data[raw_offset<L, Rank>(array, Shape<Rank>{indices...})];
  }
};

template <class A, std::size_t Rank, class View, class... Outer>
TARE_FLATTEN void view_rows(const View& to, const View& from, Index sum, Outer... outer) {
  const Index length = A::extent(to, sizeof...(Outer));
  if constexpr (sizeof...(Outer) == Rank - 1) {
    TARE_NO_OVERLAP
#pragma GCC unroll 4
    for (Index i = 0; i != length; ++i) {
      A::at(to, outer..., i) = A::at(from, outer..., i) + static_cast<float>(sum);
    }
  } else {
    for (Index i = 0; i != length; ++i) view_rows<A, Rank>(to, from, sum + i, outer..., i);
  }
}

/// Adds the sum of its row's indices to each element, so that the loops cannot be merged. Checking
/// the shapes tells the compiler that one offset serves both arrays, if they are contiguous.
template <class A, std::size_t Rank, class View>
TARE_FLATTEN void traverse(const View& given_to, const View& given_from) {
  View to = given_to;
  View from = given_from;
#pragma GCC unroll 8
  for (std::size_t r = 0; r != Rank; ++r) {
    if (A::extent(std::as_const(to), r) != A::extent(std::as_const(from), r)) return;
  }
  view_rows<A, Rank>(to, from, 0);
}

template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_traverse(const RawArray<Rank>& to, const RawArray<Rank>& from) {
  traverse<RawIndexing<L>, Rank>(to, from);
}

template <class A, std::size_t Rank, class View>
TARE_KERNEL void view_traverse(const View& to, const View& from) {
  traverse<A, Rank>(to, from);
}

TARE_BEST_VECTORS static inline void raw_fill_block(float* data, Index count, float value) {
#pragma GCC unroll 8
  for (Index i = 0; i != count; ++i) data[i] = value;
}

/// Calls `step` for 0 to `count`, four at a time: a strided loop is otherwise bound by its branch.
template <class Step>
TARE_FLATTEN void unrolled(Index count, const Step& step) {
  Index i = 0;
  for (; i + 4 <= count; i += 4) {
    for (Index k = 0; k != 4; ++k) step(i + k);
  }
  for (; i != count; ++i) step(i);
}

/// Takes the float as its bits, since integer stores can issue faster than floating-point ones.
template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_fill(const RawArray<Rank>& given, std::uint32_t bits) {
  const RawArray<Rank> to = given;
  if constexpr (L == Layout::contiguous) {
    raw_fill_block(to.data, to.extents[0] * to.strides[0], std::bit_cast<float>(bits));
  } else {
    raw_rows(to, to, to.data, to.data, [&](float* target, const float*) {
      unrolled(to.extents[Rank - 1],
               [&](Index i) { std::memcpy(target + i * raw_step<L>(to), &bits, sizeof bits); });
    });
  }
}

/// `from` has contiguous rows, and a stride of 0 wherever it repeats.
template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_broadcast(const RawArray<Rank>& given_to, const RawArray<Rank>& given_from) {
  const RawArray<Rank> to = given_to;
  const RawArray<Rank> from = given_from;
  const Index length = to.extents[Rank - 1];
  raw_rows(to, from, to.data, from.data, [&](float* target, const float* source) {
    if constexpr (L == Layout::contiguous) {
      std::memcpy(target, source, static_cast<std::size_t>(length) * sizeof(float));
    } else {
      unrolled(length, [&](Index i) {
        std::memcpy(target + i * raw_step<L>(to), source + i, sizeof(float));
      });
    }
  });
}

}  // namespace tare::kernels
