// Judges one case by its values over many runs: where they stepped or drifted, and where they
// stand.
#pragma once

#include "model/history.hpp"

namespace tare::judge {

struct SeriesSearch {
  double threshold = 0;
  double alpha = 0;
  Metric metric;
  std::vector<std::size_t> known_steps;  ///< The runs, in order, in which other cases stepped.
};

/// Sets the levels, steps and drift of `series`. It has a version for each value. Versions are
/// searched apart, and the last one gives the verdict.
Assessment assess_series(const CaseInfo& info, Series& series, const std::vector<int>& versions,
                         const std::vector<Source>& runs, const SeriesSearch& search);

/// Its latest steps and its drift, in words.
Notes shift_notes(const Series& series, const std::vector<Source>& runs);

/// The earlier level of a count that has left or reached 0, by which reports know to give no ratio.
std::optional<Observation> base_across_zero(const Series& series, const Assessment& assessment);

}  // namespace tare::judge
