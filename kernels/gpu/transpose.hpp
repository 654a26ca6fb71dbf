#pragma once

#include <utility>

#include "kernels/gpu/grid.hpp"

// Copies an array while reversing the order of all its dimensions but the last. Reads and writes
// stay coalesced, and no element can be found without its indices.
namespace tare::kernels::gpu {

/// A plain array, since std::array's members are not device functions.
template <class T, std::size_t Rank>
struct Tuple {
  T at[Rank];
};

/// The indices of a thread's element. The arrays have fewer than 2^32 elements.
template <std::size_t Rank>
__device__ TARE_FLATTEN Tuple<Index, Rank> unflatten(unsigned item,
                                                     const Tuple<unsigned, Rank>& extents) {
  Tuple<Index, Rank> indices{};
  for (std::size_t r = Rank - 1; r != 0; --r) {
    indices.at[r] = item % extents.at[r];
    item /= extents.at[r];
  }
  indices.at[0] = item;
  return indices;
}

template <std::size_t Rank, std::size_t R>
inline constexpr std::size_t mirrored = R == Rank - 1 ? R : Rank - 2 - R;

template <std::size_t Rank>
__global__ void raw_transpose(float* to, const float* from, const Tuple<unsigned, Rank> extents,
                              Index count) {
  const Index item = thread_number();
  if (item >= count) return;
  const Tuple<Index, Rank> i = unflatten(static_cast<unsigned>(item), extents);
  Index offset = 0;
  for (std::size_t r = Rank - 1; r-- != 0;) offset = offset * extents.at[r] + i.at[r];
  to[item] = from[offset * extents.at[Rank - 1] + i.at[Rank - 1]];
}

template <class A, std::size_t Rank, class View, std::size_t... R>
__device__ TARE_FLATTEN void move_element(const View& to, const View& from,
                                          const Tuple<Index, Rank>& i, std::index_sequence<R...>) {
  A::at(to, i.at[R]...) = A::at(from, i.at[mirrored<Rank, R>]...);
}

template <class A, std::size_t Rank>
__global__ void view_transpose(const ViewOf<A, Layout::contiguous, float, Rank> to,
                               const ViewOf<A, Layout::contiguous, float, Rank> from,
                               const Tuple<unsigned, Rank> extents, Index count) {
  const Index item = thread_number();
  if (item >= count) return;
  move_element<A>(to, from, unflatten(static_cast<unsigned>(item), extents),
                  std::make_index_sequence<Rank>{});
}

}  // namespace tare::kernels::gpu
