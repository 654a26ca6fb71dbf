// What can be measured of a case. A run samples one metric, which is real time unless the user
// chose another. It also keeps exact counts, such as of allocations. Files, budgets, acceptances
// and verdicts know the counts only through `counted_metrics`, so a new one is a row there.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "model/note.hpp"
#include "model/numbers.hpp"
#include "tare/suite/counter.hpp"

namespace tare {

using suite::detail::Counter;
using suite::detail::Worse;

struct Metric {
  std::string name = "real_time";
  std::string unit = "ns";  ///< Empty for a Google Benchmark counter, whose unit is not known.
  bool higher_is_better = false;
  bool direction_assumed = false;  ///< Neither its name nor the user said which way is better.

  bool is_time() const { return unit == "ns"; }
  bool is_real_time() const { return name == "real_time"; }
  /// How many times worse `now` is than `before`. A counter may be 0; see `from_zero`.
  double worsening(double now, double before) const;
  /// Throws InputError if it is only assumed, since a wrong guess would pass every slowdown.
  void require_direction() const;
  bool operator==(const Metric&) const = default;
};

/// Stands for the ratio of any other value to 0.
inline constexpr double from_zero = 1e6;

bool is_name_of_rate(const std::string& name);

/// Reads NAME, NAME:higher or NAME:lower.
Metric parse_metric(const std::string& text);

/// The values of counted metrics for one operation, or limits on them, by name.
using Counts = std::map<std::string, double, std::less<>>;

/// The least and the most that a figure was seen to be.
struct Range {
  double low = 0;
  double high = 0;

  Range with(const Range& other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const Range&) const = default;
};

/// What a program has declared about one of its counters, and the values that it took.
struct CounterDetails {
  std::string unit;
  Worse worse = Worse::neither;
  double threshold = 0;
  Range range = {};

  bool operator==(const CounterDetails&) const = default;
};

struct CountedMetric {
  enum Role {
    noted,   ///< A rise gets a note, and no verdict.
    gated,   ///< It gives verdicts, and budgets and acceptances may limit it.
    paired,  ///< A time. It gives verdicts by its range, where the two sides took turns.
  };

  Metric metric;
  Role role = gated;
  bool of_kernel = false;  ///< A compiler's figure for a CUDA kernel. Other cases have none.
  /// An amount of memory. It is judged by its range, against a threshold of its own.
  bool of_memory = false;
  NoteCode worse = NoteCode::count_worse;
  NoteCode better = NoteCode::count_better;
  NoteCode over_budget = NoteCode::count_over_budget;
  /// Whether two unequal counts differ enough to matter. Without it, any two do.
  bool (*differ)(double fewer, double more, bool steady, double threshold) = nullptr;
  /// The count in words. Without it, that is the amount and the unit.
  std::string (*phrase)(const Counts&) = nullptr;
  std::string (*spell)(double) = amount;

  /// The key of that threshold in budgets.json.
  std::string threshold_key() const { return metric.name + "_threshold"; }
  std::string describe(const Counts& counts) const;
  bool is_worse(double value, double other) const {
    return metric.higher_is_better ? value < other : value > other;
  }
};

/// In the order in which files list them.
const std::vector<CountedMetric>& counted_metrics();

/// A rise in the instruction count by more than this gets a note.
inline constexpr double instruction_threshold = 0.01;

/// The change in an amount of memory that counts, unless a budget has another.
inline constexpr double memory_threshold = 0.1;

}  // namespace tare
