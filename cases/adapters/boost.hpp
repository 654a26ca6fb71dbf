// The adapter that runs the CPU families on Boost's arrays.
#pragma once

#include <algorithm>
#include <boost/multi_array.hpp>

#include "cases/adapter.hpp"

namespace tare::cases {

/// Boost.MultiArray. It neither broadcasts nor reinterprets, and is filled through its pointer.
struct BoostMultiArray {
  template <class T>
  using Triple = std::array<T, 3>;
  template <class T>
  using Array = boost::multi_array<T, 1>;

  /// The library keeps strides for every array, but has no constructor that takes them.
  template <class T, std::size_t Rank>
  struct StridedRef : boost::multi_array_ref<T, Rank> {
    StridedRef(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides)
        : boost::multi_array_ref<T, Rank>(data, extents) {
      std::copy(strides.begin(), strides.end(), this->stride_list_.begin());
    }
  };

  template <Layout L, class T, std::size_t Rank>
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
    if constexpr (L == Layout::strided) {
      return StridedRef<T, Rank>(data, extents, strides);
    } else if constexpr (L == Layout::column_major) {
      return boost::multi_array_ref<T, Rank>(data, extents, boost::fortran_storage_order());
    } else {
      return boost::multi_array_ref<T, Rank>(data, extents);
    }
  }

  TARE_FLATTEN static auto& at(const auto& view, auto... indices) {
    return writable(view)(Shape<sizeof...(indices)>{indices...});
  }
  static Index extent(const auto& view, std::size_t r) { return view.shape()[r]; }
  static Index stride(const auto& view, std::size_t r) { return view.strides()[r]; }
  static auto data(const auto& view) { return writable(view).origin(); }

  /// Leading indices before whole dimensions give a subarray, and anything else a view.
  template <class First, class... Rest>
  TARE_FLATTEN static auto slice(const auto& view, First first, Rest... rest) {
    if constexpr (std::same_as<First, Index> && (std::same_as<Rest, kernels::All> && ...)) {
      return writable(view)[first];
    } else if constexpr (std::same_as<First, Index> &&
                         (!std::same_as<Rest, kernels::Between> && ...)) {
      return slice(writable(view)[first], rest...);
    } else {
      return writable(view)[subscript(boost::multi_array_types::index_gen(), first, rest...)];
    }
  }

  template <class T, std::size_t Rank>
  static void fill(const boost::multi_array_ref<T, Rank>& view, const T& value) {
    std::fill_n(writable(view).data(), view.num_elements(), value);
  }
  template <class T, std::size_t Rank>
  static void fill(const StridedRef<T, Rank>&, const T&) = delete;

  template <class T>
  static Array<T> allocate(Index count) {
    return Array<T>(Shape<1>{count});
  }
  static void resize(auto& array, Index count) { array.resize(Shape<1>{count}); }
  template <class T>
  static boost::multi_array_ref<T, 1> view(Array<T>& array) {
    return array;
  }

 private:
  using Range = boost::multi_array_types::index_range;

  /// A constant multi_array_ref has constant elements, though it does not own them.
  template <class View>
  static View& writable(const View& view) {
    return const_cast<View&>(view);
  }

  static Index translate(Index index) { return index; }
  static Range translate(kernels::All) { return Range(); }
  static Range translate(kernels::Between range) { return Range(range.first, range.last); }

  TARE_FLATTEN static auto subscript(const auto& indices, auto first, auto... rest) {
    if constexpr (sizeof...(rest) == 0) {
      return indices[translate(first)];
    } else {
      return subscript(indices[translate(first)], rest...);
    }
  }
};

}  // namespace tare::cases
