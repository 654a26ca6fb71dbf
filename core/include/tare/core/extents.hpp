// `Extents`: the size of an array in each dimension. Layouts, views and arrays are built on it.
#pragma once

#include <concepts>
#include <utility>

#include "tare/core/config.hpp"

namespace tare::core {

/// One number for each dimension. Not a std::array, whose members device code cannot call.
template <std::size_t Rank>
struct Extents {
  static_assert(Rank <= max_rank, "ranks go up to 8");

  Index values[Rank == 0 ? 1 : Rank]{};

  constexpr Extents() = default;

  template <std::integral... Is>
    requires(sizeof...(Is) == Rank && Rank > 0)
  TARE_INLINE constexpr Extents(Is... each) : values{static_cast<Index>(each)...} {}

  TARE_INLINE constexpr Index& operator[](std::size_t r) { return values[r]; }
  TARE_INLINE constexpr Index operator[](std::size_t r) const { return values[r]; }

  TARE_INLINE constexpr Index product() const {
    Index total = 1;
    for (std::size_t r = 0; r != Rank; ++r) total *= values[r];
    return total;
  }

  friend TARE_INLINE constexpr bool operator==(const Extents& a, const Extents& b) {
    for (std::size_t r = 0; r != Rank; ++r) {
      if (a[r] != b[r]) return false;
    }
    return true;
  }
};

template <std::integral... Is>
Extents(Is...) -> Extents<sizeof...(Is)>;

template <std::size_t Rank>
using Strides = Extents<Rank>;

template <std::size_t Rank>
using Indices = Extents<Rank>;

namespace detail {

/// Whether `a * b` is at most `most`, for positive factors. The host avoids a division, which takes
/// as long as filling a small array.
TARE_INLINE constexpr bool product_fits(Index a, Index b, Index most) {
#ifdef __CUDACC__
  return b <= most / a;
#else
  Index product = 0;
  return !__builtin_mul_overflow(a, b, &product) && product <= most;
#endif
}

/// The number of elements, refusing extents that are negative or too large to address.
template <class T, std::size_t Rank>
TARE_INLINE constexpr Index checked_size(const Extents<Rank>& extents) {
  constexpr Index most = __PTRDIFF_MAX__ / static_cast<Index>(sizeof(T));
  Index span = 1;  // Leaves out empty dimensions: the strides of the others must still fit.
  for (std::size_t r = 0; r != Rank; ++r) {
    require(extents[r] >= 0, "an extent is negative");
    if (extents[r] == 0) continue;
    require(product_fits(span, extents[r], most),
            "the extents hold more bytes than can be addressed");
    span *= extents[r];
  }
  return extents.product();
}

}  // namespace detail
}  // namespace tare::core
