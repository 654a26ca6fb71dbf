// Splits a series into straight pieces. change_points.hpp reads steps and drift from them.
#pragma once

#include <cstddef>
#include <vector>

namespace tare::statistics {

/// A least-squares line through the values from `begin` up to `end`.
struct Piece {
  std::size_t begin = 0;
  std::size_t end = 0;
  double mean = 0;
  double slope = 0;  ///< For each value. Exactly 0 where a slope does not pay for itself.
  double squared_error = 0;

  double rise() const { return slope * static_cast<double>(end - begin - 1); }
  double from() const { return mean - rise() / 2; }
  double to() const { return mean + rise() / 2; }
  /// The variance of `from` and of `to`, over that of one value.
  double leverage() const { return (slope == 0 ? 1 : 4) / static_cast<double>(end - begin); }
};

/// In units of squared error.
struct Penalties {
  double piece = 0;
  double slope = 0;
};

/// The pieces, of at least `shortest` values, with the least sum of squared errors and penalties:
/// PELT, with a bound on its candidates that makes its time linear. It is exact for pieces of up
/// to 64 values. There are at least `shortest` values.
std::vector<Piece> partition(const std::vector<double>& values, std::size_t shortest,
                             const Penalties& penalties);

/// The two level pieces that meet at one of the `places` within `piece` and fit its values best, if
/// they fit better than it does. Else just `piece`.
std::vector<Piece> split_at_best(const Piece& piece, const std::vector<double>& values,
                                 std::size_t shortest, const std::vector<std::size_t>& places);

}  // namespace tare::statistics
