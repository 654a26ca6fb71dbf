// What `tare explain` shows beside a case's notes: where its time goes.
#pragma once

#include "model/run.hpp"

namespace tare {

/// The nanoseconds that one operation spends in a function or in a kind of instruction.
struct TimeShare {
  std::string name;
  double base = 0;
  double head = 0;
  Place place = {};  ///< Where most of it is.
};

struct Explanation {
  Run run;  ///< It has the one case.
  /// If the case is held against its reference and not against a base: that one's figures.
  std::optional<Observation> reference = {};
  std::vector<Place> places = {};     ///< Those that its causes name.
  std::vector<TimeShare> lines = {};  ///< The largest changes first, like the next.
  std::vector<TimeShare> instructions = {};
  std::array<std::string, 2> folded_stacks =
      {};  ///< Of the base or the reference, and of the head.
};

}  // namespace tare
