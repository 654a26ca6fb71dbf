// Chooses the cases that are drawn against their size.
#pragma once

#include "model/run.hpp"

namespace tare::report {

/// Cases of one variant of a family that differ only in numbers, in the order of those.
struct Sweep {
  std::string title;
  std::string axis;
  std::vector<std::size_t> cases = {};  ///< Their places in the run.
  std::vector<std::string> ticks = {};
  /// Empty unless one axis varies, and so widely that a time is best shown over its value.
  std::vector<double> sizes = {};
};

/// Through the cases that regressed most against a base, or else through those that gained most.
std::vector<Sweep> sweeps_of_changes(const Run& run);

/// Through the first families of other frameworks. A suite has plots of its own.
std::vector<Sweep> sweeps_without_base(const Run& run);

}  // namespace tare::report
