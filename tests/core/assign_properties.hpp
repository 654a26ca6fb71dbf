// What fill and assignment must do, on the host and on the device alike. A `Side` runs an operation
// on a buffer: `Side::with(bytes, work)` hands `work` that buffer, aligned, where the side can
// write it, and brings the result back. Whole buffers are compared, so a stray store shows.
#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "tests/core/naive.hpp"

namespace tare::core::testing {

using Bytes = std::vector<unsigned char>;

template <class Side, class T>
void check_fill_at_every_misalignment() {
  Dice dice(sizeof(T));
  for (Index shift = 0; shift < Side::misalignments; shift += alignof(T)) {
    for (const Index count : {Index{0}, Index{1}, dice.between(2, 9), dice.between(10, 900)}) {
      const auto value = random_value<T>(dice);
      Bytes buffer(shift + count * sizeof(T) + 32, 0xcd);
      Bytes expected = buffer;
      for (Index i = 0; i != count; ++i) {
        std::memcpy(&expected[shift + i * sizeof(T)], &value, sizeof(T));
      }
      Side::with(buffer, [&](unsigned char* data) {
        Side::fill(wrap(reinterpret_cast<T*>(data + shift), Extents{count}), value);
      });
      ASSERT_EQ(buffer, expected) << count << " of " << sizeof(T) << " bytes at " << shift;
    }
  }
}

template <class Side, std::size_t... Less>
void check_fill_of_every_size(std::index_sequence<Less...>) {
  (check_fill_at_every_misalignment<Side, Blob<Less + 1>>(), ...);
}

/// Short extents, but now and then a long row, so that every kind of inner loop is reached.
template <std::size_t Rank>
Extents<Rank> draw_extents(Dice& dice) {
  Extents<Rank> extents = dice.extents<Rank>(dice.between(0, 9) == 0 ? 0 : 1, Rank > 4 ? 2 : 4);
  if constexpr (Rank > 0) {
    if (const Index kind = dice.between(0, 3); kind < 2) {
      extents[Rank - 1] = dice.between(5, kind == 0 || Rank > 3 ? 20 : 400);
    }
  }
  return extents;
}

template <class Side, class T, std::size_t Rank>
void check_strided_fill() {
  for (unsigned seed = 0; seed != Side::rounds; ++seed) {
    Dice dice(seed);
    const auto target = place(dice, draw_extents<Rank>(dice));
    const T value = seed % 4 == 0 ? T{} : random_value<T>(dice);
    Bytes buffer = dice.bytes(target.span * sizeof(T));
    Bytes expected = buffer;
    for (const auto& at : all_indices(target.extents)) {
      std::memcpy(&expected[target.offset(at) * sizeof(T)], &value, sizeof(T));
    }
    Side::with(buffer, [&](unsigned char* data) {
      Side::fill(target.view(reinterpret_cast<T*>(data)), value);
    });
    ASSERT_EQ(buffer, expected) << "seed " << seed;
  }
}

/// Source and target share one buffer, and overlap in a third of the rounds.
template <class Side, class T, std::size_t Rank, std::size_t SourceRank>
void check_broadcast() {
  for (unsigned seed = 0; seed != Side::rounds; ++seed) {
    Dice dice(seed);
    const auto target = place(dice, draw_extents<Rank>(dice));
    Extents<SourceRank> extents;
    for (std::size_t r = 0; r != SourceRank; ++r) {
      const bool repeats = Index(r + Rank) < Index(SourceRank) || dice.between(0, 2) == 0;
      extents[r] = repeats ? 1 : target.extents[r + Rank - SourceRank];
    }
    auto source = place(dice, extents);
    const Index shift = seed % 3 == 0 ? dice.between(0, 3) : target.span;
    source.origin += shift;

    Bytes buffer = dice.bytes(std::max(target.span, shift + source.span) * sizeof(T));
    Bytes expected = buffer;
    for (const auto& at : all_indices(target.extents)) {
      Indices<SourceRank> from;
      for (std::size_t r = 0; r != SourceRank; ++r) {
        from[r] = extents[r] == 1 ? 0 : at[r + Rank - SourceRank];
      }
      std::memcpy(&expected[target.offset(at) * sizeof(T)],
                  &buffer[source.offset(from) * sizeof(T)], sizeof(T));
    }
    Side::with(buffer, [&](unsigned char* data) {
      Side::assign(target.view(reinterpret_cast<T*>(data)),
                   source.view(reinterpret_cast<const T*>(data)));
    });
    ASSERT_EQ(buffer, expected) << "seed " << seed;
  }
}

template <class Side>
void check_strided_fills() {
  check_strided_fill<Side, Blob<4, 4>, 0>();
  check_strided_fill<Side, Blob<3>, 2>();
  check_strided_fill<Side, Blob<12, 4>, 3>();
  check_strided_fill<Side, Blob<4, 4>, 8>();
  check_strided_fill<Side, Blob<301>, 2>();
}

template <class Side>
void check_broadcasts() {
  check_broadcast<Side, Blob<4, 4>, 1, 0>();
  check_broadcast<Side, Blob<4, 4>, 2, 1>();
  check_broadcast<Side, Blob<4, 4>, 3, 3>();
  check_broadcast<Side, Blob<3>, 2, 3>();
  check_broadcast<Side, Blob<16, 16>, 3, 2>();
  check_broadcast<Side, Blob<12, 4>, 8, 6>();
}

}  // namespace tare::core::testing
