// Places in the source code, and the time that goes to them.
#pragma once

#include <fmt/format.h>

#include <string>
#include <vector>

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

/// A line, and then the lines that called it. It may be empty.
using Place = std::vector<Frame>;

/// A function in a flame graph, with the nanoseconds that one operation spends in it and below it.
/// In a list, it is followed by the functions that it calls, which are one deeper.
struct FlameBox {
  std::string function;
  int depth = 0;
  double base = 0;  ///< Or that of the reference.
  double head = 0;

  bool operator==(const FlameBox&) const = default;
};

inline constexpr int deepest_flame = 100;

}  // namespace tare
