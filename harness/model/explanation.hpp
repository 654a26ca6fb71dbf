// What `tare explain` shows beside a case's notes: places in the source, and instructions.
#pragma once

#include "model/run.hpp"

namespace tare {

/// A line of a function. Without debug information, only the function is known.
struct Frame {
  std::string function;
  std::string file = {};
  int line = 0;
  std::string text = {};  ///< Of that line, if the file is still as it was built.

  /// Such as "Grid::at (src/grid.hpp:12)".
  std::string spelled() const {
    return file.empty() ? function : fmt::format("{} ({}:{})", function, file, line);
  }
  bool operator==(const Frame&) const = default;
};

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
