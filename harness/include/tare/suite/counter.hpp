// A counter is a figure of a job's own, such as a solver's steps or its error.
//
// Suites say `using namespace tare::suite`, so a new name there could clash with one of their own.
// They know these two as `Suite::Counter` and `Suite::Worse`.
#pragma once

#include <string>

namespace tare::suite::detail {

/// Which way a counter must not move. With `neither` it is only shown.
enum class Worse { neither, higher, lower };

/// What a fixture's `counters()` says of the last call.
struct Counter {
  std::string name;
  double value = 0;
  std::string unit = {};
  Worse worse = Worse::neither;
  double threshold = 0.1;  ///< The change that counts: 0.1 for 10%.
};

}  // namespace tare::suite::detail
