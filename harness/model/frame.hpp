// A place in the source code.
#pragma once

#include <fmt/format.h>

#include <string>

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

}  // namespace tare
