// Seeded inputs, and index arithmetic that shares nothing with the core's.
#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <tare/core/reshape.hpp>
#include <tare/core/slice.hpp>
#include <vector>

namespace tare::core::testing {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  /// Both ends included.
  Index between(Index low, Index high) {
    return low + static_cast<Index>(engine_() % static_cast<unsigned>(high - low + 1));
  }

  template <std::size_t Rank>
  Extents<Rank> extents(Index low, Index high) {
    Extents<Rank> result;
    for (std::size_t r = 0; r != Rank; ++r) result[r] = between(low, high);
    return result;
  }

  std::vector<unsigned char> bytes(Index count) {
    std::vector<unsigned char> result(count);
    for (unsigned char& byte : result) byte = static_cast<unsigned char>(engine_());
    return result;
  }

 private:
  std::mt19937 engine_;
};

/// Every index, in row-major order.
template <std::size_t Rank>
std::vector<Indices<Rank>> all_indices(const Extents<Rank>& extents) {
  std::vector<Indices<Rank>> all(extents.product());
  for (std::size_t flat = 0; flat != all.size(); ++flat) {
    auto rest = static_cast<Index>(flat);
    for (std::size_t r = Rank; r-- != 0; rest /= extents[r]) all[flat][r] = rest % extents[r];
  }
  return all;
}

/// Where a view's elements lie in a buffer.
template <std::size_t Rank>
struct Placement {
  Extents<Rank> extents;
  Strides<Rank> strides;
  Index origin = 0;
  Index span = 1;

  Index offset(const Indices<Rank>& at) const {
    Index total = origin;
    for (std::size_t r = 0; r != Rank; ++r) total += at[r] * strides[r];
    return total;
  }

  template <class T>
  auto view(T* buffer) const {
    return wrap(buffer + origin, extents, strides);
  }
};

/// Often row-major and without gaps; otherwise permuted, padded or reversed.
template <std::size_t Rank>
Placement<Rank> place(Dice& dice, const Extents<Rank>& extents) {
  std::array<std::size_t, Rank> order{};
  std::iota(order.rbegin(), order.rend(), 0);
  if (dice.between(0, 3) == 0) {
    for (std::size_t r = 0; r != Rank; ++r) std::swap(order[r], order[dice.between(0, Index(r))]);
  }
  Placement<Rank> result{extents, {}};
  for (const std::size_t r : order) {
    if (dice.between(0, 4) == 0) result.span += dice.between(1, 2);
    const bool reversed = dice.between(0, 7) == 0 && extents[r] != 0;
    result.strides[r] = reversed ? -result.span : result.span;
    if (reversed) result.origin += (extents[r] - 1) * result.span;
    result.span *= std::max<Index>(extents[r], 1);
  }
  return result;
}

/// An element of any size and alignment.
template <std::size_t Size, std::size_t Alignment = 1>
struct alignas(Alignment) Blob {
  unsigned char bytes[Size];
};

template <class T>
T random_value(Dice& dice) {
  T value;
  std::memcpy(&value, dice.bytes(sizeof value).data(), sizeof value);
  return value;
}

}  // namespace tare::core::testing
