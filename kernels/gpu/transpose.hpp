// Copies an array while reversing the order of all its dimensions but the last. Reads and writes
// stay coalesced, and no element can be found without its indices.
#pragma once

#include <utility>

#include "kernels/gpu/grid.hpp"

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

/// Each thread moves this many elements of one row, so that finding its indices does not outweigh
/// the memory traffic. `grid` is the target's extents, with the last divided by it.
inline constexpr Index per_thread = 4;

template <std::size_t Rank>
__global__ void raw_transpose(float* to, const float* from, const Tuple<unsigned, Rank> grid,
                              Index items) {
  const Index item = thread_number();
  if (item >= items) return;
  const Tuple<Index, Rank> i = unflatten(static_cast<unsigned>(item), grid);
  const Index lanes = grid.at[Rank - 1];
  const Index lane = i.at[Rank - 1];
  Index row = 0;
  for (std::size_t r = Rank - 1; r-- != 0;) row = row * grid.at[r] + i.at[r];
  float values[per_thread];
  for (Index k = 0; k != per_thread; ++k) values[k] = from[(row * per_thread + k) * lanes + lane];
  for (Index k = 0; k != per_thread; ++k)
    to[(item - lane) * per_thread + k * lanes + lane] = values[k];
}

template <class A, std::size_t Rank, class View, std::size_t... R>
__device__ TARE_FLATTEN float mirrored(const View& view, const Tuple<Index, Rank>& i, Index column,
                                       std::index_sequence<R...>) {
  return A::at(view, i.at[Rank - 2 - R]..., column);
}

/// Like the reference, it writes in order, and so sees the target as flat.
template <class A, std::size_t Rank>
__global__ void view_transpose(const ViewOf<A, Layout::contiguous, float, 1> to,
                               const ViewOf<A, Layout::contiguous, float, Rank> from,
                               const Tuple<unsigned, Rank> grid, Index items) {
  const Index item = thread_number();
  if (item >= items) return;
  const Tuple<Index, Rank> i = unflatten(static_cast<unsigned>(item), grid);
  const Index lanes = grid.at[Rank - 1];
  const Index lane = i.at[Rank - 1];
  float values[per_thread];
  for (Index k = 0; k != per_thread; ++k) {
    values[k] = mirrored<A>(from, i, k * lanes + lane, std::make_index_sequence<Rank - 1>{});
  }
  for (Index k = 0; k != per_thread; ++k) {
    A::at(to, (item - lane) * per_thread + k * lanes + lane) = values[k];
  }
}

}  // namespace tare::kernels::gpu
