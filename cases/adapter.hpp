#pragma once

#include <concepts>
#include <utility>

#include "kernels/shape.hpp"

namespace tare::cases {

using kernels::Index;
using kernels::Layout;
using kernels::Shape;
using kernels::ViewOf;

/// Views, as both the CPU and the GPU families need them. They are cheap to copy. For the GPU
/// families, `at`, `extent` and the triple must work in kernels.
template <class A>
concept ViewAdapter = requires(float* data, Shape<2> shape, Index i,
                               const ViewOf<A, Layout::contiguous, float, 2>& view,
                               const ViewOf<A, Layout::contiguous, float, 1>& flat,
                               typename A::template Triple<float> triple) {
  // Three scalars without padding.
  requires sizeof(triple) == 3 * sizeof(float);
  { triple[0] } -> std::convertible_to<float>;
  // Foreign memory, by extents and strides. The strides agree with the layout.
  A::template wrap<Layout::strided>(data, shape, shape);
  A::at(view, i, i) = 1.0F;
  { A::extent(view, 0) } -> std::convertible_to<Index>;
  { A::data(view) } -> std::convertible_to<float*>;
  A::reshape(flat, shape);
  // The last dimension shrinks to a third, or grows threefold.
  A::template reinterpret<decltype(triple)>(flat);
};

/// How the CPU families reach an array library: through static functions, which are expected to
/// inline. adapters/core.hpp is an example.
template <class A>
concept Adapter =
    ViewAdapter<A> && requires(Index i, const ViewOf<A, Layout::contiguous, float, 2>& view,
                               const ViewOf<A, Layout::column_major, float, 2>& columns,
                               typename A::template Array<float>& array) {
      { A::data(A::slice(columns, kernels::All{}, i)) } -> std::convertible_to<const float*>;
      { A::stride(A::slice(view, i, kernels::Between{i, i}), 0) } -> std::convertible_to<Index>;
      A::fill(view, 1.0F);
      A::broadcast(view, view);  // The target, then the source.
      // An owning array of rank 1. Resizing may discard the contents.
      { A::template allocate<float>(i) } -> std::same_as<typename A::template Array<float>>;
      A::resize(array, i);
      A::fill(A::view(array), 1.0F);
    };

/// A row-major view of foreign memory.
template <class A, class T, std::same_as<Index>... Extents>
auto wrap_contiguous(T* data, Extents... each) {
  const Shape<sizeof...(Extents)> extents{each...};
  return A::template wrap<Layout::contiguous>(data, extents,
                                              kernels::packed_strides<Layout::contiguous>(extents));
}

}  // namespace tare::cases
