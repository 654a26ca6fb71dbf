#pragma once

#include <tare/core.hpp>
#include <tuple>

#include "cases/adapter.hpp"

namespace tare::cases {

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

/// tare's own array core.
struct Core : CoreViews {
  template <class T>
  using Array = core::Array<T, 1>;

  template <class View, class... Specifiers>
  TARE_FLATTEN static auto slice(const View& view, Specifiers... specifiers) {
    return core::slice(view, translate(specifiers)...);
  }
  static auto data(const auto& view) { return view.data_handle(); }
  static Index stride(const auto& view, std::size_t r) { return view.stride(r); }

  static void fill(const auto& view, const auto& value) { core::fill(view, value); }
  static void broadcast(const auto& target, const auto& source) { core::assign(target, source); }

  template <class T>
  static Array<T> allocate(Index count) {
    return Array<T>(core::discard, {count});
  }
  static void resize(auto& array, Index count) { array.resize(core::discard, {count}); }
  static auto view(auto& array) { return array.view(); }

 private:
  static Index translate(Index index) { return index; }
  static core::FullExtent translate(kernels::All) { return core::full_extent; }
  static core::Range translate(kernels::Between range) { return {range.first, range.last}; }
};

static_assert(Adapter<Core>);

}  // namespace tare::cases
