// `slice`: a view of a part of another view, chosen by an index or a range for each dimension.
#pragma once

#include <cassert>
#include <cstdint>

#include "tare/core/view.hpp"

namespace tare::core {

struct FullExtent {};

/// Keeps a whole dimension.
inline constexpr FullExtent full_extent{};

/// Keeps the indices from `first` up to, and not including, `last`.
struct Range {
  Index first;
  Index last;
};

/// Keeps `first`, `first + step` and so on, short of `last`. `Step{n - 1, -1, -1}` reverses.
struct Step {
  Index first;
  Index last;
  Index step;
};

namespace detail {

enum class Cut { index, full, range, step };

template <class S>
concept SliceSpecifier = std::integral<S> || std::same_as<S, FullExtent> ||
                         std::same_as<S, Range> || std::same_as<S, Step>;

template <class S>
inline constexpr Cut cut_of = std::integral<S>              ? Cut::index
                              : std::same_as<S, FullExtent> ? Cut::full
                              : std::same_as<S, Range>      ? Cut::range
                                                            : Cut::step;

/// From the slowest dimension on: indices, at most one range, then only whole dimensions.
template <class Layout, class... Specs>
TARE_HOST_DEVICE constexpr bool stays_contiguous() {
  const Cut cuts[] = {cut_of<Specs>...};
  bool kept_one = false;
  for (std::size_t position = 0; position != sizeof...(Specs); ++position) {
    const Cut cut = cuts[Mapping<sizeof...(Specs), Layout>::dimension(position)];
    if (cut == Cut::step || (kept_one && cut != Cut::full)) return false;
    kept_one = kept_one || cut != Cut::index;
  }
  return true;
}

template <class S>
TARE_INLINE constexpr Index first_of([[maybe_unused]] S spec) {
  if constexpr (cut_of<S> == Cut::index) {
    return static_cast<Index>(spec);
  } else if constexpr (cut_of<S> == Cut::full) {
    return 0;
  } else {
    return spec.first;
  }
}

struct Selection {
  Index count;
  Index step;
};

template <class S>
TARE_INLINE constexpr Selection select([[maybe_unused]] S spec, [[maybe_unused]] Index extent) {
  if constexpr (cut_of<S> == Cut::index) {
    assert(0 <= first_of(spec) && first_of(spec) < extent && "slice index out of bounds");
    return {1, 1};
  } else if constexpr (cut_of<S> == Cut::full) {
    return {extent, 1};
  } else if constexpr (cut_of<S> == Cut::range) {
    assert(0 <= spec.first && spec.first <= spec.last && spec.last <= extent &&
           "slice range out of bounds");
    return {spec.last - spec.first, 1};
  } else {
    require(spec.step != 0, "slice: the step is zero");
    assert((spec.step > 0 ? 0 <= spec.first && spec.first <= spec.last && spec.last <= extent
                          : -1 <= spec.last && spec.last <= spec.first && spec.first < extent) &&
           "slice range out of bounds");
    const Index round_up = spec.step > 0 ? spec.step - 1 : spec.step + 1;
    return {(spec.last - spec.first + round_up) / spec.step, spec.step};
  }
}

/// Adds what `spec` keeps of the view's dimension `R` to `mapping`.
template <std::size_t R, class Parent, class S, std::size_t Rank, class Layout>
TARE_INLINE constexpr void keep_dimension(const Parent& view, S spec,
                                          Mapping<Rank, Layout>& mapping, std::size_t& kept) {
  [[maybe_unused]] const Selection selection = select(spec, view.extent(R));
  if constexpr (cut_of<S> != Cut::index) {
    mapping.extents[kept] = selection.count;
    if constexpr (std::is_same_v<Layout, LayoutStride>) {
      mapping.strides[kept] = view.stride(R) * selection.step;
    }
    ++kept;
  }
}

/// The handle that lies `offset` elements into a view, for a slice with the layout `Result`.
template <class Result, class T, std::size_t Rank, class Layout, class Access>
TARE_INLINE constexpr auto advance(const View<T, Rank, Layout, Access>& view, Index offset) {
#ifndef __CUDA_ARCH__
  // An empty strided slice may start outside the memory, where pointer arithmetic is undefined.
  // Integers can go there, and unlike a test for emptiness they cost nothing.
  if (std::is_same_v<Result, LayoutStride> && !std::is_constant_evaluated()) {
    const auto address = reinterpret_cast<std::uintptr_t>(view.data_handle()) +
                         static_cast<std::uintptr_t>(offset) * sizeof(T);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return reinterpret_cast<decltype(view.data_handle())>(address);
  }
#endif
  return Access::template offset<T>(view.data_handle(), offset);
}

template <class T, std::size_t Rank, class Layout, class Access, std::size_t... R, class... Specs>
TARE_INLINE constexpr auto slice(const View<T, Rank, Layout, Access>& view,
                                 std::index_sequence<R...>, Specs... specs) {
  constexpr std::size_t rank = (std::size_t{cut_of<Specs> != Cut::index} + ...);
  using Result = std::conditional_t<stays_contiguous<Layout, Specs...>(), Layout, LayoutStride>;

  // The address comes first because its multiplications take longest, and Clang keeps this order.
  const auto handle = advance<Result>(view, (Index{0} + ... + (first_of(specs) * view.stride(R))));
  Mapping<rank, Result> mapping{};
  std::size_t kept = 0;
  (keep_dimension<R>(view, specs, mapping, kept), ...);
  return View<T, rank, Result, Access>(handle, mapping);
}

}  // namespace detail

/// Takes one specifier for each dimension: an index, which drops it, `full_extent`, a Range or a
/// Step. The result keeps a contiguous layout whenever the specifiers' types guarantee one.
template <class T, std::size_t Rank, class Layout, class Access, detail::SliceSpecifier... Specs>
  requires(sizeof...(Specs) == Rank && Rank > 0)
TARE_INLINE constexpr auto slice(const View<T, Rank, Layout, Access>& view, Specs... specs) {
  return detail::slice(view, std::make_index_sequence<Rank>{}, specs...);
}

}  // namespace tare::core
