// Counts the pairs of points that lie within a radius. The variants differ only in how an inline
// helper is handed the points.
#pragma once

#include <cmath>
#include <memory>

#include "kernels/shape.hpp"

namespace tare::kernels {

TARE_KERNEL inline Index pairs_by_hand(const float* points, Index count, float radius) {
  Index pairs = 0;
  for (Index i = 0; i != count; ++i) {
    int near = 0;
    for (Index j = 0; j != count; ++j) near += std::abs(points[i] - points[j]) < radius ? 1 : 0;
    pairs += near;
  }
  return pairs;
}

template <auto Distance, class Points>
TARE_KERNEL Index pairs_through(const Points& points, Index count, float radius) {
  Index pairs = 0;
  for (Index i = 0; i != count; ++i) {
    int near = 0;
    for (Index j = 0; j != count; ++j) near += Distance(points, i, j) < radius ? 1 : 0;
    pairs += near;
  }
  return pairs;
}

template <class A, class View>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy is what is measured.
inline float distance_by_value(View view, Index i, Index j) {
  return std::abs(A::at(view, i) - A::at(view, j));
}

template <class A, class View>
inline float distance_by_reference(const View& view, Index i, Index j) {
  return std::abs(A::at(view, i) - A::at(view, j));
}

template <class A, class View>
inline float distance_by_pointer(const View* view, Index i, Index j) {
  return std::abs(A::at(*view, i) - A::at(*view, j));
}

/// A view of any rank and element type, which finds out at run time what it is.
struct Descriptor {
  const std::byte* data;
  Index rank;
  Shape<8> extents;
  Shape<8> byte_strides;

  float operator[](Index i) const {
    return *reinterpret_cast<const float*>(data + i * byte_strides[rank - 1]);
  }
};

/// A view that keeps its owner alive.
struct CountedHandle {
  std::shared_ptr<const void> owner;
  const float* data;

  float operator[](Index i) const { return data[i]; }
};

template <class Handle>
// NOLINTNEXTLINE(performance-unnecessary-value-param): the copy is what is timed
inline float distance_by_handle(Handle handle, Index i, Index j) {
  return std::abs(handle[i] - handle[j]);
}

}  // namespace tare::kernels
