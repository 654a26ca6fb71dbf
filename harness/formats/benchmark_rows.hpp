// Google Benchmark's JSON as flat rows, read in one pass and without building a tree.
// benchmark_file.hpp makes cases of them.
#pragma once

#include <deque>
#include <set>

#include "model/case.hpp"

namespace tare::formats {

struct BenchmarkRow {
  std::string name;
  std::string run_name;  ///< Absent before 2019, like `run_type`.
  // These point into `BenchmarkRows::words`, since most rows have the same.
  std::string_view run_type;
  std::string_view aggregate;
  std::string_view time_unit;
  std::string_view message;  ///< Why it failed or was skipped.
  std::string_view label;
  std::vector<std::pair<std::string, double>> counters;  ///< The finite ones.
  double family = 0;
  double repetitions = 0;
  double threads = 1;
  double other_clock = -1;      ///< The real time or the CPU time, whichever is not the metric.
  std::optional<double> value;  ///< Of the metric. NaN if it is there, and no finite number.
  Outcome outcome = Outcome::measured;
  bool is_fit = false;  ///< A BigO or RMS row.
};

struct BenchmarkRows {
  std::map<std::string, std::string> context;  ///< Its top-level values, as text.
  std::vector<double> cache_bytes;
  std::deque<BenchmarkRow> rows;
  std::set<std::string> words;
};

/// Nothing if `text` is other JSON, and `is_own` then says whether that is tare's. Throws
/// InputError, with the line.
std::optional<BenchmarkRows> parse_benchmark_rows(std::string text, const std::string& source,
                                                  const std::string& metric, bool& is_own);

/// Many tools write numbers that are not finite as bare words, which JSON lacks. Each becomes an
/// empty string of the same length, so that positions stay as they are.
void blank_non_finite(std::string& text);

}  // namespace tare::formats
