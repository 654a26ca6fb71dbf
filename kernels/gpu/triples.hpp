// The kernels that users write by hand for N three-vectors.
#pragma once

#include "kernels/gpu/grid.hpp"

namespace tare::kernels::gpu {

template <class Triple>
__global__ void fill_by_element(Triple* data, Index count, const Triple value) {
  if (const Index i = thread_number(); i < count) data[i] = value;
}

/// A grid-stride loop. The grid is a multiple of three threads, so each keeps to one component.
template <class T>
__global__ void fill_by_scalar(T* data, Index count, T x, T y, T z) {
  const Index first = thread_number();
  const auto component = static_cast<unsigned>(first) % 3;
  const T value = component == 0 ? x : component == 1 ? y : z;
  for (Index i = first; i < count; i += Index{gridDim.x} * blockDim.x) data[i] = value;
}

template <class T>
__global__ void raw_scale(T* data, Index count, T x, T y, T z) {
  const Index i = thread_number();
  if (i >= count) return;
  const T a = data[3 * i];
  const T b = data[3 * i + 1];
  const T c = data[3 * i + 2];
  data[3 * i] = a * x;
  data[3 * i + 1] = b * y;
  data[3 * i + 2] = c * z;
}

/// `Access` names the adapter and its view, and gives the kernel a readable name.
template <class Access>
__global__ void view_scale(const typename Access::View view, float x, float y, float z) {
  using A = typename Access::Adapter;
  using Triple = typename A::template Triple<float>;
  const Index i = thread_number();
  if (i >= A::extent(view, 0)) return;
  Triple element = A::at(view, i);
  A::at(view, i) = Triple{element[0] * x, element[1] * y, element[2] * z};
}

}  // namespace tare::kernels::gpu
