// Views of the same memory under other extents, or as another type of element. Nothing is copied.
#pragma once

#include <cstdint>

#include "tare/core/view.hpp"

namespace tare::core {

/// The same elements in the same memory order, under other extents. A strided view must be
/// row-major and without gaps, and comes back row-major.
template <class T, std::size_t Rank, class Layout, class Access, std::size_t NewRank>
TARE_INLINE constexpr auto reshape(const View<T, Rank, Layout, Access>& view,
                                   const Extents<NewRank>& extents) {
  constexpr bool is_strided = std::is_same_v<Layout, LayoutStride>;
  detail::require(detail::checked_size<T>(extents) == view.size(),
                  "reshape: the new extents hold a different number of elements");
  if constexpr (is_strided) {
    const Mapping<Rank, LayoutRight> packed{view.extents()};
    for (std::size_t r = 0; r != Rank; ++r) {
      detail::require(view.empty() || view.extent(r) == 1 || view.stride(r) == packed.stride(r),
                      "reshape: the view is not contiguous and row-major; copy it first");
    }
  }
  using Result = std::conditional_t<is_strided, LayoutRight, Layout>;
  return View<T, NewRank, Result, Access>(view.data_handle(), {extents});
}

/// The same bytes as elements of type `To`. The rank stays and the fastest dimension is rescaled:
/// N x 6 floats are N x 2 three-vectors. In a strided view that dimension is the last.
template <class To, class T, std::size_t Rank, class Layout, class Access>
  requires(Rank > 0 && std::is_trivially_copyable_v<T> && std::is_trivial_v<To>)
TARE_INLINE auto reinterpret(const View<T, Rank, Layout, Access>& view) {
  constexpr auto old_size = static_cast<Index>(sizeof(T));
  constexpr auto new_size = static_cast<Index>(sizeof(To));
  constexpr std::size_t fastest = Mapping<Rank, Layout>::dimension(Rank - 1);

  Mapping<Rank, Layout> mapping = view.mapping();
  const Index row_bytes = view.extent(fastest) * old_size;
  detail::require(row_bytes % new_size == 0,
                  "reinterpret: the fastest dimension does not divide into the new elements");
  mapping.extents[fastest] = row_bytes / new_size;

  if constexpr (std::is_same_v<Layout, LayoutStride>) {
    detail::require(view.extent(fastest) <= 1 || view.stride(fastest) == 1,
                    "reinterpret: the last dimension has gaps");
    mapping.strides[fastest] = 1;
    for (std::size_t r = 0; r != fastest; ++r) {
      detail::require(view.extent(r) <= 1 || view.stride(r) * old_size % new_size == 0,
                      "reinterpret: a stride does not divide into the new elements");
      mapping.strides[r] = view.stride(r) * old_size / new_size;
    }
  }
  if constexpr (alignof(To) > alignof(T)) {
    detail::require(reinterpret_cast<std::uintptr_t>(view.data_handle()) % alignof(To) == 0,
                    "reinterpret: the memory is not aligned for the new elements");
  }
  using Element = std::conditional_t<std::is_const_v<T>, const To, To>;
  return View<Element, Rank, Layout, ByteAccess>(detail::first_byte(view), mapping);
}

}  // namespace tare::core
