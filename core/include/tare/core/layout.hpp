// The orders in which elements can lie in memory, and how a view turns indices into an offset for
// each.
#pragma once

#include <type_traits>
#include <utility>

#include "tare/core/extents.hpp"

namespace tare::core {

struct LayoutRight {};   ///< Row-major: the last index runs fastest.
struct LayoutLeft {};    ///< Column-major: the first index runs fastest.
struct LayoutStride {};  ///< Any strides, in elements.

/// Turns indices into an offset in elements. Contiguous layouts store only their extents.
template <std::size_t Rank, class Layout>
struct Mapping {
  Extents<Rank> extents;

  /// The dimension at `position`, counted from the slowest.
  TARE_INLINE static constexpr std::size_t dimension(std::size_t position) {
    return std::is_same_v<Layout, LayoutLeft> ? Rank - 1 - position : position;
  }

  TARE_INLINE constexpr Index stride(std::size_t r) const {
    Index step = 1;
    // From the fastest dimension on, so that the strides of one view share their products.
    for (std::size_t position = Rank; position-- != 0;) {
      if (position > dimension(r)) step *= extents[dimension(position)];
    }
    return step;
  }

  TARE_INLINE constexpr Index operator()(const Indices<Rank>& at) const {
    return horner(at, std::make_index_sequence<Rank>{});
  }

 private:
  // A fold and not a loop: no rank or optimisation level can leave it rolled up.
  template <std::size_t... P>
  TARE_INLINE constexpr Index horner([[maybe_unused]] const Indices<Rank>& at,
                                     std::index_sequence<P...>) const {
    Index offset = 0;
    ((offset = offset * extents[dimension(P)] + at[dimension(P)]), ...);
    return offset;
  }
};

template <std::size_t Rank>
struct Mapping<Rank, LayoutStride> {
  Extents<Rank> extents;
  Strides<Rank> strides;

  TARE_INLINE static constexpr std::size_t dimension(std::size_t position) { return position; }

  TARE_INLINE constexpr Index stride(std::size_t r) const { return strides[r]; }

  TARE_INLINE constexpr Index operator()(const Indices<Rank>& at) const {
    return dot(at, std::make_index_sequence<Rank>{});
  }

 private:
  template <std::size_t... R>
  TARE_INLINE constexpr Index dot([[maybe_unused]] const Indices<Rank>& at,
                                  std::index_sequence<R...>) const {
    Index offset = 0;
    ((offset += at[R] * strides[R]), ...);
    return offset;
  }
};

/// The same offsets, with the strides spelled out.
template <std::size_t Rank, class Layout>
TARE_INLINE constexpr Mapping<Rank, LayoutStride> strided(const Mapping<Rank, Layout>& mapping) {
  Mapping<Rank, LayoutStride> result{mapping.extents, {}};
  for (std::size_t r = 0; r != Rank; ++r) result.strides[r] = mapping.stride(r);
  return result;
}

}  // namespace tare::core
