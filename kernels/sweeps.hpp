#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "kernels/shape.hpp"

// The core picks its vector width at run time, so a fair reference does too.
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__)
#define TARE_BEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define TARE_BEST_VECTORS TARE_KERNEL
#endif

// Loops over whole row-major or strided arrays.
namespace tare::kernels {

/// Nested loops that advance a pointer into each array. `row` also gets the sum of the indices.
template <std::size_t R = 0, std::size_t Rank, class Row>
TARE_FLATTEN void raw_rows(const RawArray<Rank>& to, const RawArray<Rank>& from, float* target,
                           const float* source, Index sum, const Row& row) {
  if constexpr (R == Rank - 1) {
    row(target, source, sum);
  } else {
    for (Index i = 0; i != to.extents[R]; ++i) {
      raw_rows<R + 1>(to, from, target + i * to.strides[R], source + i * from.strides[R], sum + i,
                      row);
    }
  }
}

template <Layout L, std::size_t Rank>
TARE_FLATTEN Index raw_step(const RawArray<Rank>& array) {
  return L == Layout::strided ? array.strides[Rank - 1] : 1;
}

/// Adds the sum of its row's indices to each element, so that the loops cannot be merged.
template <Layout L, std::size_t Rank>
TARE_KERNEL void raw_traverse(const RawArray<Rank>& given_to, const RawArray<Rank>& given_from) {
  const RawArray<Rank> to = given_to;
  const RawArray<Rank> from = given_from;
  const auto row = [&](float* target, const float* source, Index sum) {
    for (Index i = 0; i != to.extents[Rank - 1]; ++i) {
      target[i * raw_step<L>(to)] = source[i * raw_step<L>(from)] + static_cast<float>(sum);
    }
  };
  if constexpr (L == Layout::strided) {
    raw_rows(to, from, to.data, from.data, 0, row);
  } else {
    Index offset = 0;
    raw_rows(to, from, to.data, from.data, 0, [&](float*, const float*, Index sum) {
      row(to.data + offset, from.data + offset, sum);
      offset += to.extents[Rank - 1];
    });
  }
}

template <class A, std::size_t Rank, class View, class... Outer>
TARE_FLATTEN void view_rows(const View& to, const View& from, Index sum, Outer... outer) {
  for (Index i = 0; i != A::extent(to, sizeof...(Outer)); ++i) {
    if constexpr (sizeof...(Outer) == Rank - 1) {
      A::at(to, outer..., i) = A::at(from, outer..., i) + static_cast<float>(sum);
    } else {
      view_rows<A, Rank>(to, from, sum + i, outer..., i);
    }
  }
}

template <class A, std::size_t Rank, class View>
TARE_KERNEL void view_traverse(const View& given_to, const View& given_from) {
  const View to = given_to;
  const View from = given_from;
  view_rows<A, Rank>(to, from, 0);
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
    raw_rows(to, to, to.data, to.data, 0, [&](float* target, const float*, Index) {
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
  raw_rows(to, from, to.data, from.data, 0, [&](float* target, const float* source, Index) {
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
