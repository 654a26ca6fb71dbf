// How one contrast is timed within one launch. A slice is a short run of calls in a row. The two
// arms of a contrast run slices in turns, so that the machine's noise hits both.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <random>

#include "model/metric.hpp"
#include "protocol/messages.hpp"

namespace tare::sampling {

/// Runs so many iterations of one variant in one launch.
using Timer = std::function<protocol::Timing(std::int64_t iterations)>;

/// One of the two things in a contrast: a variant or its reference, or a case in one of two builds.
struct Arm {
  Timer timer;
  double pace = 0;  ///< The wall seconds of one iteration.
};

/// Never 0, so that every ratio is finite.
double per_iteration(double seconds, std::int64_t iterations);

/// A first guess at the pace.
double find_pace(const Timer& timer, double slice_seconds);

/// The slices of one arm in one launch.
struct Slices {
  std::vector<double> seconds;       ///< For one iteration.
  std::vector<double> paces;         ///< Likewise, by the wall clock.
  std::vector<double> host_seconds;  ///< Likewise, for queueing it, where a GPU is timed by events.
  std::int64_t iterations = 0;
  double total_seconds = 0;    ///< Without the machine's stalls.
  std::optional<double> mean;  ///< For one iteration, over these slices and a window after them.
  suite::AllocationCount allocations;
  bool others_always_allocated = true;  ///< Other threads did in every slice.
  /// For one iteration, in the slices that had the least and the most: of all threads, and of the
  /// one that makes the calls.
  Range bytes = {INFINITY, 0};
  Range first_thread_bytes = {INFINITY, 0};

  double typical() const;
  /// Other threads' allocations are the job's only if they come with every slice. Otherwise they
  /// belong to a background thread that happened to wake.
  suite::AllocationCount own_allocations() const;
  Range own_bytes_of_a_call() const { return others_always_allocated ? bytes : first_thread_bytes; }
  void run(const Timer& timer, std::int64_t count);
  void absorb(const Slices& other);
};

std::int64_t iterations_for(double pace, double slice_seconds);

struct PairedSlices {
  Slices base = {};
  Slices head = {};
  double ratio = 0;  ///< The median, over the pairs, of head over base.
};

/// Runs the pairs, half in each order, shuffled. Whatever slows the machine for
/// longer than a pair slows both arms, and the median drops the pairs that something shorter hit.
PairedSlices run_pairs(const Arm& base, const Arm& head, std::size_t pairs, double slice_seconds,
                       std::mt19937_64& random);

/// The same for two processes, which strictly take turns after a coin has chosen the first. A slice
/// that followed its own process would find warmer caches than the rest. The ratios are those of
/// all neighbours, in both directions.
PairedSlices run_in_turns(const Arm& base, const Arm& head, std::size_t pairs, double slice_seconds,
                          std::mt19937_64& random);

}  // namespace tare::sampling
