#pragma once

#include <array>
#include <string>
#include <vector>

#include "judge/verdict.hpp"

namespace tare::judge {

/// The known slowdowns, as ratios.
inline constexpr std::array<double, 3> calibration_slowdowns = {1.05, 1.10, 1.25};

/// What comparisons of a suite with itself say about a machine.
struct Calibration {
  struct Resolution {
    std::string name;
    std::vector<double> noise;  ///< For each round: the smallest slowdown that differs from none.
    std::vector<double> smallest;  ///< Likewise, that is flagged at the case's threshold.
  };

  std::size_t rounds = 0;
  std::size_t rounds_with_alarm = 0;
  std::size_t trials = 0;  ///< Cases, over all rounds.
  std::size_t inconclusive = 0;
  std::array<std::size_t, calibration_slowdowns.size()> caught = {};
  std::vector<Resolution> cases;

  /// Adds one comparison of a suite with itself, in which no case stopped early. Each case is
  /// judged launch by launch as `compare` would: as it is, and with the head's times scaled by each
  /// slowdown.
  void add_round(const std::vector<Case>& round, const Policy& policy);
};

std::string to_json(const Calibration& calibration);

}  // namespace tare::judge
