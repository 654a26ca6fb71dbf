// Watches the calls of the CUDA driver that allocate device memory or wait for the device. CUPTI
// reports them wherever in the process they are made, so a shared library's count too, even if it
// has a CUDA runtime of its own. Launches are not watched, and take no longer.
#pragma once

#include "tare/suite/stopwatch.hpp"

namespace tare::suite::gpu {

/// Starts the watch, unless it has begun. False if CUPTI refuses, as it does under a profiler.
///
/// From then on, a call that waits for the device or polls it first ends the hold of hold.hpp.
bool watch_driver_calls();

/// Every call so far to one of the allocators of linear device memory.
AllocationCount device_allocations();

/// Whether the latest of those calls found too little memory.
bool last_allocation_failed();
void forget_failed_allocation();

/// Like the two functions of suite/live_bytes.hpp, for device memory.
void start_following_device_blocks();
std::uint64_t stop_following_device_blocks();

}  // namespace tare::suite::gpu
