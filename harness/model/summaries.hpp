// The results of the two commands that sum up many comparisons: `bisect` and `calibrate`.
#pragma once

#include <filesystem>

#include "model/run.hpp"

namespace tare {

struct Bisection {
  Case ends;                          ///< The bad end, judged against the good one.
  Commit good = {};                   ///< The last commit that is known to be good.
  std::vector<Commit> suspects = {};  ///< One of these is to blame. Empty without a regression.
  Gate gate = {};
};

/// What comparisons of a suite with itself say about a machine.
struct Calibration {
  /// The slowdowns that are simulated, as ratios.
  static constexpr std::array<double, 3> slowdowns = {1.05, 1.10, 1.25};

  struct Resolution {
    std::string name;
    std::vector<double> noise = {};     ///< For each round: the smallest slowdown that shows.
    std::vector<double> smallest = {};  ///< The smallest that is flagged at the threshold.
  };

  double threshold = 0;
  std::size_t left_out = 0;  ///< Cases for which there was no time.
  std::size_t rounds = 0;
  std::size_t rounds_with_alarm = 0;
  std::size_t trials = 0;  ///< Cases, over all rounds.
  std::size_t inconclusive = 0;
  std::array<std::size_t, slowdowns.size()> caught = {};
  std::vector<Resolution> cases = {};
  Gate gate = {};
};

/// One folder of the cache.
struct CachedBuild {
  std::filesystem::path folder;
  std::time_t used = 0;
  std::uintmax_t bytes = 0;
};

}  // namespace tare
