// What the driver and a suite say to each other; docs/formats.md has the exchange. Fields may be
// added within a version, since a reader ignores those it does not know and defaults the rest.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tare/suite/axis.hpp"
#include "tare/suite/counter.hpp"
#include "tare/suite/kernel_record.hpp"
#include "tare/suite/stopwatch.hpp"

namespace tare::protocol {

inline constexpr int version = 1;
inline constexpr int socket_descriptor = 3;
inline constexpr const char* serve_flag = "--tare-serve";

struct VariantEntry {
  std::string name;
  bool starred = false;
};

struct FamilyEntry {
  std::string name;
  int version = 1;
  bool gpu = false;
  std::vector<suite::Axis> axes;
  std::vector<VariantEntry> variants;  ///< The first is the reference.
};

struct Catalog {
  std::string compiler;
  std::string flags;
  std::vector<FamilyEntry> families;
  suite::DeviceStatus device;
  suite::KernelRecords kernels;
  bool counts_allocations = true;  ///< Not where another allocator keeps them from it.
  /// Every suite must say these: that its slices have `stalled_seconds`, and on a GPU
  /// `host_seconds`.
  bool reports_stalls = false;
  bool times_host = false;
  bool reports_peak = false;  ///< It can tell the most bytes that a call holds at once.
  bool reports_kept = false;  ///< With that, it tells the bytes that the call keeps.
  bool can_be_cold = false;   ///< It empties the caches before each call, if `open` asks for that.
};

/// What one call of a variant amounts to, at the open point.
struct Workload {
  double operations = 1;
  double bytes = 0;
  double flops = 0;
};

/// What a variant's check found, beside a right answer.
struct Checked {
  std::vector<suite::detail::Counter> counters;
  double seconds = 0;  ///< Of its call, without the machine's stalls.
};

/// The most bytes that one call had allocated and not yet freed.
struct Peak {
  std::uint64_t bytes = 0;
  std::uint64_t kept = 0;  ///< How many more were allocated after the call than before it.
};

/// Totals over a slice.
struct Timing {
  double seconds = 0;
  double wall_seconds = 0;  ///< With the untimed work between operations.
  suite::AllocationCount allocations;
  /// The part of `seconds` in which the machine ran something else. 0 if it cannot be told, as when
  /// the job itself waited.
  double stalled_seconds = 0;
  double host_seconds = 0;  ///< What the host took to queue a GPU's work, if `seconds` lacks that.
  int discarded = 0;        ///< The tries before this one, in which the GPU was throttled.
  bool throttled = false;   ///< It was in this one too.
};

}  // namespace tare::protocol
