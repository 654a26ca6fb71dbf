// What `tare explain` shows beside a case's notes: places in the source, and instructions.
#pragma once

#include "model/run.hpp"

namespace tare {

/// Where an instruction came from, and then the lines that called that one. It may be empty.
using Place = std::vector<Frame>;

/// How often one operation executes an instruction, whatever its registers, on each side.
struct InstructionCount {
  std::string instruction;
  double before = 0;
  double after = 0;
  Place place = {};  ///< Where most of a rise is.
};

struct Explanation {
  Run run;  ///< It has the one case.
  /// If the case is held against its reference and not against a base: that one's figures.
  std::optional<Observation> reference = {};
  std::vector<Place> places = {};                 ///< Those that its causes name.
  std::vector<InstructionCount> difference = {};  ///< The largest changes first.
};

}  // namespace tare
