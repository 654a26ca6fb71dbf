// What an adapter offers. An adapter is a struct through which the CPU families use one array
// library; docs/adapters.md shows how to write one.
#pragma once

#include <concepts>
#include <utility>

#include "kernels/shape.hpp"

namespace tare::cases {

using kernels::Index;
using kernels::Layout;
using kernels::Shape;
using kernels::ViewOf;

namespace required {

template <class A>
using Flat = ViewOf<A, Layout::contiguous, float, 1>;

template <class A>
concept Triple = requires(typename A::template Triple<float> triple) {
  requires sizeof(triple) == 3 * sizeof(float);
  { triple[0] } -> std::convertible_to<float>;
};
template <class A>
concept Wrap = requires { typename Flat<A>; };
template <class A>
concept At = requires(const Flat<A>& view, Index i) { A::at(view, i) = 1.0F; };
template <class A>
concept Extent = requires(const Flat<A>& view) {
  { A::extent(view, 0) } -> std::convertible_to<Index>;
};
template <class A>
concept Data = requires(const Flat<A>& view) {
  { A::data(view) } -> std::convertible_to<float*>;
};

}  // namespace required

/// What no family can do without. Every other operation is optional, and listed in offered.hpp.
template <class A>
concept BasicAdapter = required::Triple<A> && required::Wrap<A> && required::At<A> &&
                       required::Extent<A> && required::Data<A>;

/// Whether `A` is a BasicAdapter, with one compile error for each operation that it lacks.
template <class A>
constexpr bool check_required_operations() {
  static_assert(required::Triple<A>,
                "the adapter needs `template <class T> using Triple`: three scalars without "
                "padding, with operator[]");
  static_assert(required::Wrap<A>,
                "the adapter needs `template <Layout L, class T, std::size_t Rank> static auto "
                "wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides)`");
  if constexpr (required::Wrap<A>) {
    static_assert(required::At<A>,
                  "the adapter needs `static T& at(const View&, Index...)`, which can be assigned "
                  "to although the view is const");
    static_assert(required::Extent<A>,
                  "the adapter needs `static Index extent(const View&, std::size_t dimension)`");
    static_assert(required::Data<A>, "the adapter needs `static T* data(const View&)`");
  }
  return BasicAdapter<A>;
}

/// Views with every operation that the CPU and the GPU families share. They are cheap to copy. For
/// the GPU families, `at`, `extent` and the triple must work in kernels.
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

/// An adapter for which no CPU case is skipped. Its functions are static, and expected to inline.
/// adapters/core.hpp is an example.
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
