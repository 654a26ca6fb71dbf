// The adapter that runs the families on mdspan.
#pragma once

#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/std/utility>

#include "cases/adapter.hpp"
#include "cases/families/window.hpp"

namespace tare::cases {

/// cuda::std::mdspan, on the host and on the device. It is only a view: it owns and fills nothing.
struct Mdspan {
  template <class T>
  using Triple = cuda::std::array<T, 3>;

  template <Layout L, class T, std::size_t Rank>
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
    using Extents = cuda::std::dextents<Index, Rank>;
    const Extents shape(convert(extents));
    if constexpr (L == Layout::strided) {
      const cuda::std::layout_stride::mapping<Extents> mapping(shape, convert(strides));
      return cuda::std::mdspan<T, Extents, cuda::std::layout_stride>(data, mapping);
    } else if constexpr (L == Layout::column_major) {
      return cuda::std::mdspan<T, Extents, cuda::std::layout_left>(data, shape);
    } else {
      return cuda::std::mdspan<T, Extents>(data, shape);
    }
  }

  template <class View, class... Indices>
  TARE_ANYWHERE TARE_FLATTEN static auto& at(const View& view, Indices... indices) {
    return view(indices...);
  }
  template <class View>
  TARE_ANYWHERE static Index extent(const View& view, std::size_t r) {
    return view.extent(r);
  }
  static Index stride(const auto& view, std::size_t r) { return view.stride(r); }
  static auto data(const auto& view) { return view.data_handle(); }

  TARE_FLATTEN static auto slice(const auto& view, auto... specifiers) {
    return cuda::std::submdspan(view, translate(specifiers)...);
  }

  /// CUDA 13.0's submdspan gets this slice wrong.
  static void declare_more(suite::Suite& suite) { declare_window<Mdspan>(suite); }

 private:
  template <std::size_t Rank>
  static cuda::std::array<Index, Rank> convert(const Shape<Rank>& shape) {
    cuda::std::array<Index, Rank> result{};
    std::copy(shape.begin(), shape.end(), result.begin());
    return result;
  }

  static Index translate(Index index) { return index; }
  static cuda::std::full_extent_t translate(kernels::All) { return cuda::std::full_extent; }
  static cuda::std::pair<Index, Index> translate(kernels::Between range) {
    return {range.first, range.last};
  }
};

}  // namespace tare::cases
