// `View`, the core's central type: a pointer, a layout and a way of access. `wrap` makes one over
// memory that somebody else owns.
#pragma once

#include <cassert>

#include "tare/core/access.hpp"
#include "tare/core/layout.hpp"

namespace tare::core {

/// A non-owning, trivially copyable window on memory. Bounds are asserted unless NDEBUG is set.
template <class T, std::size_t Rank, class Layout = LayoutRight, class Access = DirectAccess>
class View {
 public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using layout_type = Layout;
  using accessor_type = Access;
  using mapping_type = Mapping<Rank, Layout>;
  using data_handle_type = typename Access::template Handle<T>;

  constexpr View() = default;

  TARE_INLINE constexpr View(data_handle_type handle, const mapping_type& mapping)
      : handle_(handle), mapping_(mapping) {}

  /// A view converts to one that promises less: constant elements, or any strides.
  template <class U, class From>
    requires((std::is_same_v<U, T> || std::is_same_v<const U, T>) &&
             (std::is_same_v<From, Layout> || std::is_same_v<Layout, LayoutStride>))
  TARE_INLINE constexpr View(const View<U, Rank, From, Access>& other)
      : handle_(other.data_handle()) {
    if constexpr (std::is_same_v<From, Layout>) {
      mapping_ = other.mapping();
    } else {
      mapping_ = strided(other.mapping());
    }
  }

  TARE_INLINE static constexpr std::size_t rank() { return Rank; }
  TARE_INLINE constexpr data_handle_type data_handle() const { return handle_; }
  TARE_INLINE constexpr const mapping_type& mapping() const { return mapping_; }
  TARE_INLINE constexpr const Extents<Rank>& extents() const { return mapping_.extents; }
  TARE_INLINE constexpr Index extent(std::size_t r) const { return mapping_.extents[r]; }
  TARE_INLINE constexpr Index stride(std::size_t r) const { return mapping_.stride(r); }
  TARE_INLINE constexpr Index size() const { return extents().product(); }
  TARE_INLINE constexpr bool empty() const { return size() == 0; }

  TARE_INLINE constexpr decltype(auto) operator[](const Indices<Rank>& at) const {
    assert(contains(at) && "index out of bounds");
    return Access::template access<T>(Access::template offset<T>(handle_, mapping_(at)));
  }

  template <std::integral... Is>
    requires(sizeof...(Is) == Rank)
  TARE_INLINE constexpr decltype(auto) operator()(Is... at) const {
    return (*this)[Indices<Rank>(at...)];
  }

  TARE_INLINE constexpr bool contains(const Indices<Rank>& at) const {
    for (std::size_t r = 0; r != Rank; ++r) {
      if (at[r] < 0 || at[r] >= extent(r)) return false;
    }
    return true;
  }

 private:
  data_handle_type handle_ = nullptr;
  mapping_type mapping_{};
};

/// Views contiguous foreign memory, which must outlive the view.
template <class Layout = LayoutRight, class T, std::size_t Rank>
  requires(!std::is_same_v<Layout, LayoutStride>)
TARE_INLINE constexpr View<T, Rank, Layout> wrap(T* data, const Extents<Rank>& extents) {
  detail::checked_size<T>(extents);
  return {data, {extents}};
}

/// Views foreign memory with any strides, in elements.
template <class T, std::size_t Rank>
TARE_INLINE constexpr View<T, Rank, LayoutStride> wrap(T* data, const Extents<Rank>& extents,
                                                       const Strides<Rank>& strides) {
  detail::checked_size<T>(extents);
  return {data, {extents, strides}};
}

namespace detail {

template <class T, std::size_t Rank, class Layout, class Access>
TARE_INLINE ByteOf<T>* first_byte(const View<T, Rank, Layout, Access>& view) {
  return reinterpret_cast<ByteOf<T>*>(view.data_handle());
}

}  // namespace detail
}  // namespace tare::core
