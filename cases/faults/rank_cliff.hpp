// The rank cliff: slicing is specialised up to rank 4. Beyond that, one routine serves every rank,
// and so keeps its lists on the heap.
#pragma once

#include <tare/core/slice.hpp>
#include <vector>

#include "kernels/shape.hpp"

namespace tare::cases::faults {

using kernels::Index;

inline constexpr std::size_t highest_specialised_rank = 4;

/// A specifier that says at run time what kind it is.
struct AnyCut {
  enum class Kind { index, all, between };

  explicit AnyCut(Index index) : kind(Kind::index), first(index) {}
  explicit AnyCut(kernels::All) : kind(Kind::all) {}
  explicit AnyCut(kernels::Between range)
      : kind(Kind::between), first(range.first), last(range.last) {}

  Kind kind;
  Index first = 0;
  Index last = 0;
};

struct AnyMapping {
  Index offset = 0;
  std::vector<Index> extents;
  std::vector<Index> strides;
};

__attribute__((noinline)) inline AnyMapping cut(const AnyMapping& whole,
                                                const std::vector<AnyCut>& cuts) {
  AnyMapping part;
  for (std::size_t r = 0; r != cuts.size(); ++r) {
    part.offset += cuts[r].first * whole.strides[r];
    if (cuts[r].kind == AnyCut::Kind::index) continue;
    const Index last = cuts[r].kind == AnyCut::Kind::all ? whole.extents[r] : cuts[r].last;
    part.extents.push_back(last - cuts[r].first);
    part.strides.push_back(whole.strides[r]);
  }
  return part;
}

/// Gives the `Sliced` that the specialised code would.
template <class Sliced, class View, class... Specifiers>
Sliced slice_of_any_rank(const View& view, Specifiers... specifiers) {
  const auto given = core::strided(view.mapping());
  const AnyMapping whole{0,
                         {given.extents.values, given.extents.values + View::rank()},
                         {given.strides.values, given.strides.values + View::rank()}};
  const AnyMapping part = cut(whole, {AnyCut(specifiers)...});

  typename Sliced::mapping_type mapping{};
  for (std::size_t r = 0; r != Sliced::rank(); ++r) {
    mapping.extents[r] = part.extents[r];
    if constexpr (requires { mapping.strides; }) mapping.strides[r] = part.strides[r];
  }
  return {view.data_handle() + part.offset, mapping};
}

}  // namespace tare::cases::faults
