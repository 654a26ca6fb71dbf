// What the adapters in core.hpp and core_device.hpp share.
#pragma once

#include <tare/core/reshape.hpp>
#include <tuple>

#include "cases/adapter.hpp"

namespace tare::cases {

/// The core's views, which are the same on the host and on the device.
struct CoreViews {
  template <class T>
  using Triple = core::Vec<T, 3>;

  template <Layout L, class T, std::size_t Rank>
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
    if constexpr (L == Layout::strided) {
      return core::wrap(data, convert(extents), convert(strides));
    } else if constexpr (L == Layout::column_major) {
      return core::wrap<core::LayoutLeft>(data, convert(extents));
    } else {
      return core::wrap(data, convert(extents));
    }
  }

  template <class View, class... Indices>
  TARE_INLINE static decltype(auto) at(const View& view, Indices... indices) {
    return view(indices...);
  }
  template <class View>
  TARE_INLINE static Index extent(const View& view, std::size_t r) {
    return view.extent(r);
  }
  template <class View>
  static auto data(const View& view) {
    return view.data_handle();
  }
  template <class View, std::size_t Rank>
  static auto reshape(const View& view, const Shape<Rank>& extents) {
    return core::reshape(view, convert(extents));
  }
  template <class To, class View>
  static auto reinterpret(const View& view) {
    return core::reinterpret<To>(view);
  }

 private:
  template <std::size_t Rank>
  static core::Extents<Rank> convert(const Shape<Rank>& shape) {
    return std::make_from_tuple<core::Extents<Rank>>(shape);
  }
};

}  // namespace tare::cases
