// Finds steps and drift in a series of figures from many runs, for `tare history`.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "statistics/median.hpp"

namespace tare::statistics {

/// A new level must last this many values. So a series needs twice as many to show a change.
inline constexpr std::size_t shortest_stretch = 3;

/// The values from `first` to `last` lie about a line from `from` to `to`, straight in logarithms.
struct Stretch {
  std::size_t first = 0;
  std::size_t last = 0;
  double from = 0;
  double to = 0;
};

/// The indices from `first` to `last`.
struct Span {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// The level moved by `ratio`: at `index` for a step, from `index` on for a drift.
struct Shift {
  std::size_t index = 0;
  double ratio = 1;
  /// Noise blurs where a step is. These hold its true index 19 times in 20, and nearly always.
  Span likely = {index, index};
  Span possible = {index, index};
};

struct Course {
  std::vector<Stretch> stretches;
  std::vector<Shift> steps;
  /// What slopes, and steps too small to count alone, add up to.
  std::optional<Shift> drift;
  /// The last level over the lowest, if steps or drift left it higher by more than the threshold.
  /// Else over the first, if they left it as much lower. The interval is a 95% one.
  std::optional<Estimate> standing;
  double noise = 0;  ///< The standard deviation of one value, as a fraction of it.
};

/// What is known of a series beside its values.
struct Hints {
  bool is_count = false;  ///< A value that keeps coming back is then less likely to be rounding.
  /// The indices, in order, at which other series stepped. A slope gives way to a step there that
  /// fits better.
  std::vector<std::size_t> steps = {};
};

/// Finds where a series of positive values changes by more than the fraction `threshold`.
/// A flat series gets a step or a drift with a probability of about `alpha` at most.
///
/// A Hampel filter replaces lone outliers. PELT (Killick, Fearnhead and Eckley 2012) then splits
/// the logarithms into the level and sloped stretches of least penalised squared error. It assumes
/// independent noise of one size throughout, and roughly normal once its outliers are gone.
///
/// A series without noise, such as a count, is instead split wherever its value changes. Two
/// last values that lie far above the rest are a step in any series.
Course follow(const std::vector<double>& values, double threshold, double alpha,
              const Hints& hints = {});

}  // namespace tare::statistics
