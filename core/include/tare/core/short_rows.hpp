// Copies many short rows of one length. memcpy would spend most of its time on each call finding
// out again how long the row is, so here that is settled once.
#pragma once

#include "tare/core/cpu.hpp"
#include "tare/core/loop_nest.hpp"

namespace tare::core::detail {

inline constexpr std::size_t shortest_short_row = 4;
inline constexpr std::size_t longest_short_row = 256;

/// Copies a row of `bytes` for each step of `rows`. The target and the source do not overlap.
using RowCopier = void (*)(std::byte* to, const std::byte* from, std::size_t bytes,
                           const Loop& rows);

/// Copies the first and the last `Half` bytes of each row, which together cover it.
template <std::size_t Half, std::size_t Widest>
__attribute__((always_inline)) inline void copy_halves(std::byte* to, const std::byte* from,
                                                       std::size_t bytes, const Loop rows) {
  constexpr std::size_t width = std::min(Half, Widest);
  const std::size_t second = bytes - Half;
  for (Index i = 0; i != rows.count; ++i) {
    copy_vectors<Half, width>(to + i * rows.to, from + i * rows.from);
    copy_vectors<Half, width>(to + i * rows.to + second, from + i * rows.from + second);
  }
}

template <std::size_t Half>
void copy_halves_portably(std::byte* to, const std::byte* from, std::size_t bytes,
                          const Loop& rows) {
  copy_halves<Half, 16>(to, from, bytes, rows);
}

template <std::size_t Half>
TARE_AVX2 void copy_halves_avx2(std::byte* to, const std::byte* from, std::size_t bytes,
                                const Loop& rows) {
  copy_halves<Half, 32>(to, from, bytes, rows);
}

/// `bytes` lies between the shortest and the longest short row.
template <std::size_t Half = shortest_short_row>
RowCopier copier_for(std::size_t bytes, bool avx2) {
  if constexpr (2 * Half < longest_short_row) {
    if (bytes > 2 * Half) return copier_for<2 * Half>(bytes, avx2);
  }
  if constexpr (Half >= 32) {
    if (avx2) return copy_halves_avx2<Half>;
  }
  return copy_halves_portably<Half>;
}

}  // namespace tare::core::detail
