// The adapter that runs the CPU families on xtensor.
#pragma once

#include <xtensor/xadapt.hpp>
#include <xtensor/xbroadcast.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xstrided_view.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>

#include "cases/adapter.hpp"

namespace tare::cases {

/// xtensor, with ranks fixed at compile time, xt::view and xt::noalias. Nothing reinterprets.
struct Xtensor {
  template <class T>
  using Triple = std::array<T, 3>;
  template <class T>
  using Array = xt::xtensor<T, 1>;

  template <Layout L, class T, std::size_t Rank>
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
    std::array<std::size_t, Rank> shape;
    std::copy(extents.begin(), extents.end(), shape.begin());
    constexpr std::size_t slowest = kernels::dimension<L, Rank>(0);
    const std::size_t size = extents[slowest] * strides[slowest];
    // An adaptor would keep a reference to a named pointer, so it is given a temporary.
    if constexpr (L == Layout::strided) {
      return xt::strided_view(xt::adapt(+data, size, xt::no_ownership(), std::array{size}),
                              std::move(shape), Shape<Rank>(strides), 0);
    } else if constexpr (L == Layout::column_major) {
      return xt::adapt<xt::layout_type::column_major>(+data, size, xt::no_ownership(), shape);
    } else {
      return xt::adapt<xt::layout_type::row_major>(+data, size, xt::no_ownership(), shape);
    }
  }

  TARE_FLATTEN static auto& at(const auto& view, auto... indices) {
    return writable(view)(indices...);
  }
  static Index extent(const auto& view, std::size_t r) { return view.shape()[r]; }
  static Index stride(const auto& view, std::size_t r) { return view.strides()[r]; }
  static auto data(const auto& view) { return writable(view).data() + view.data_offset(); }

  TARE_FLATTEN static auto slice(const auto& view, auto... specifiers) {
    return xt::view(writable(view), translate(specifiers)...);
  }

  static void fill(const auto& view, const auto& value) { writable(view).fill(value); }
  static void broadcast(const auto& target, const auto& source) {
    xt::noalias(writable(target)) = xt::broadcast(source, target.shape());
  }

  template <class T>
  static Array<T> allocate(Index count) {
    return Array<T>::from_shape({static_cast<std::size_t>(count)});
  }
  static void resize(auto& array, Index count) { array.resize({static_cast<std::size_t>(count)}); }
  static auto view(auto& array) {
    return wrap_contiguous<Xtensor>(array.data(), static_cast<Index>(array.size()));
  }

 private:
  /// A constant adaptor has constant elements, though it does not own them.
  template <class View>
  static View& writable(const View& view) {
    return const_cast<View&>(view);
  }

  // Unsigned, since a signed index costs a test for counting from the end.
  static std::size_t translate(Index index) { return index; }
  static xt::xall_tag translate(kernels::All) { return xt::all(); }
  static auto translate(kernels::Between range) {
    return xt::range(static_cast<std::size_t>(range.first), static_cast<std::size_t>(range.last));
  }
};

}  // namespace tare::cases
