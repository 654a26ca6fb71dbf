// Work on N three-vectors, as 3N raw scalars and through a view of vectors. Each pair does the same
// arithmetic in the same order. No `element` is const: GCC 12 keeps any const struct in memory.
#pragma once

#include <array>
#include <cstring>
#include <span>

#include "kernels/shape.hpp"

namespace tare::kernels {

template <class T>
TARE_KERNEL void raw_lookup(const T* data, std::span<const Index> picks, T* out) {
  for (const Index i : picks) {
    std::memcpy(out, data + 3 * i, 3 * sizeof(T));
    out += 3;
  }
}

template <class A, class Triple, class View>
TARE_KERNEL void view_lookup(const View view, std::span<const Index> picks, Triple* out) {
  for (const Index i : picks) *out++ = A::at(view, i);
}

/// Sums keep this many vectors apart, so that they do not wait on one chain of additions.
inline constexpr Index lanes = 4;

template <class T>
using LaneSums = std::array<T, 3 * lanes>;

template <class T>
TARE_KERNEL LaneSums<T> raw_sum(const T* data, Index count) {
  LaneSums<T> sums{};
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (Index k = 0; k != 3 * lanes; ++k) sums[k] += data[3 * i + k];
  }
  for (; i < count; ++i) {
    for (Index k = 0; k != 3; ++k) sums[k] += data[3 * i + k];
  }
  return sums;
}

template <class A, class T, class View>
TARE_KERNEL LaneSums<T> view_sum(const View view) {
  const Index count = A::extent(view, 0);
  LaneSums<T> sums{};
  const auto add = [&](Index lane, Index i) __attribute__((always_inline)) {
    typename A::template Triple<T> element = A::at(view, i);
    for (Index k = 0; k != 3; ++k) sums[3 * lane + k] += element[k];
  };
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
    for (Index lane = 0; lane != lanes; ++lane) add(lane, i + lane);
  }
  for (; i < count; ++i) add(0, i);
  return sums;
}

/// Scales each vector's components by their own factors, in place.
template <class T>
TARE_KERNEL void raw_write(T* data, Index count, T x, T y, T z) {
  for (Index i = 0; i != count; ++i) {
    data[3 * i] *= x;
    data[3 * i + 1] *= y;
    data[3 * i + 2] *= z;
  }
}

template <class A, class T, class View>
TARE_KERNEL void view_write(const View view, T x, T y, T z) {
  using Triple = typename A::template Triple<T>;
  for (Index i = 0; i != A::extent(view, 0); ++i) {
    Triple element = A::at(view, i);
    A::at(view, i) = Triple{element[0] * x, element[1] * y, element[2] * z};
  }
}

template <class Triple>
TARE_KERNEL void assign_each(Triple* data, Index count, const Triple value) {
  for (Index i = 0; i != count; ++i) data[i] = value;
}

}  // namespace tare::kernels
