// What a suite's timed loop measures with: allocation counts, and the clocks for work that cannot
// simply be repeated, such as that on a GPU.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace tare::suite {

struct AllocationCount {
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  // The part of those two that came from threads other than the one that calls the variants.
  std::uint64_t other_calls = 0;
  std::uint64_t other_bytes = 0;

  void add(const AllocationCount& before, const AllocationCount& after) {
    calls += after.calls - before.calls;
    bytes += after.bytes - before.bytes;
    other_calls += after.other_calls - before.other_calls;
    other_bytes += after.other_bytes - before.other_bytes;
  }
};

/// Every `malloc`, its relatives and `new` so far, on all threads.
AllocationCount host_allocations();

/// Times operations one by one, where something untimed has to happen between them.
class Stopwatch {
 public:
  virtual ~Stopwatch() = default;
  /// Waits until untimed work has finished, and throws if any of it failed.
  virtual void settle() {}
  virtual void start() = 0;
  /// Waits for the work, and returns the seconds since `start`.
  virtual double stop() = 0;
  virtual AllocationCount allocations() const = 0;
};

struct DeviceStatus {
  std::string unavailable;  ///< Why cases cannot run. Empty if they can.
  std::string model;
  std::string driver;
  std::string compiler;
  std::string busy;  ///< Signs of other work on the card. Empty if there are none.
  double peak_bytes_per_second = 0;
  bool exclusive = false;  ///< Only one process at a time can use it.
  bool counts_allocations = true;
};

/// An accelerator on which a family runs. <tare/gpu_suite.hpp> supplies CUDA's.
class Device : public Stopwatch {
 public:
  virtual DeviceStatus status() = 0;
  /// These bracket the life of a fixture.
  virtual void open() = 0;
  virtual void close() = 0;
  virtual bool ran_out_of_memory() const = 0;
  /// Keeps the device started for as long as this process lives, so that others start quickly.
  virtual void keep_started() {}
  /// What the host has spent on queueing work so far, where `stop` leaves that out.
  virtual double host_seconds() const = 0;
  /// Whether its clock is now far below its rating.
  virtual bool is_throttled() = 0;
  /// The second returns the most bytes that were held at once, in blocks from after the first.
  virtual void start_following_blocks() = 0;
  virtual std::uint64_t stop_following_blocks() = 0;
};

/// Thrown by a fixture or a variant that cannot run here. The case is `skipped`, with the reason.
class Skip : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The device refused this process. That says nothing of the build, so the case fails on either
/// side of a comparison, where an ordinary error in the base would make it `new`.
class DeviceTaken : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tare::suite
