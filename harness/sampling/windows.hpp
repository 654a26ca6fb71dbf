// The cost of a job is its mean, but the median of short slices sees only its typical call. A
// window is a long run of calls in a row, read as a total, so it includes the slow ones. Windows
// are too long and too noisy for every case. They check the slices, and replace them only where
// they must.
#pragma once

#include "programs/measurer.hpp"
#include "sampling/slices.hpp"

namespace tare::sampling {

/// One launch's windows for a contrast. Two arms of a similar pace make the same number of calls. A
/// call that outlasts a window is one by itself, and then no window is run.
struct Windows {
  /// Gives the slices their `mean`, and `pairs` the ratio of those.
  void take_means(PairedSlices& pairs) const;
  programs::WindowFinding check(PairedSlices pairs) const;

  double seconds;
  const Arm* base;  ///< Null for a case that is timed by itself.
  const Arm& head;
  /// The arms are in two processes. They can then take turns a part at a time, and so meet the same
  /// noise, while each still sees its calls come in a row.
  bool two_builds;
  bool base_first;
};

}  // namespace tare::sampling
