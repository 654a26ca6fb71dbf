#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "protocol/messages.hpp"

namespace tare::measure {

/// Runs so many iterations of one variant in one session. The two sides of a pair may be two
/// variants in one process, or one variant in two builds.
using Side = std::function<protocol::Timing(std::int64_t iterations)>;

/// The wall seconds of one iteration.
double calibrate(const Side& side, double slice_seconds);

/// The slices of one side in one launch.
struct Slices {
  std::vector<double> seconds;  ///< For one iteration.
  std::vector<double> paces;    ///< Likewise, by the wall clock.
  std::int64_t iterations = 0;
  suite::AllocationCount allocations;

  void run(const Side& side, std::int64_t count);
  void absorb(const Slices& other);
};

std::int64_t iterations_for(double pace, double slice_seconds);

struct PairedSlices {
  Slices base;
  Slices head;
  double ratio = 0;  ///< The median, over the pairs, of head over base.
};

struct PairedSide {
  Side side;
  double pace = 0;  ///< From `calibrate`.
};

/// Runs an even number of pairs, half in each order, shuffled. Whatever slows the machine for
/// longer than a pair slows both sides, and the median drops the pairs that something shorter hit.
PairedSlices run_pairs(const PairedSide& base, const PairedSide& head, std::size_t pairs,
                       double slice_seconds, std::mt19937_64& random);

/// The same for two processes, which strictly take turns after a coin has chosen the first. A slice
/// that followed its own process would find warmer caches than the rest. The ratios are those of
/// all neighbours, in both directions.
PairedSlices run_in_turns(const PairedSide& base, const PairedSide& head, std::size_t pairs,
                          double slice_seconds, std::mt19937_64& random);

}  // namespace tare::measure
