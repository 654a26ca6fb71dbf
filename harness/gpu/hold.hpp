// An idle device would reach the start event at once, and then wait for the host to queue the work.
// That wait, of some microseconds for each launch, is longer than a small operation. So a kernel
// holds the device back until everything is queued.
#pragma once

#include <chrono>

namespace tare::suite::gpu {

/// Queues that kernel on the legacy default stream. It ends by itself after about a millisecond,
/// since a variant may wait for the device in a way that driver_calls.cpp does not see.
void hold_device();

/// Lets the device go on. It does nothing if the device is not held.
void release_device();

/// When the last hold was released, or the present time if that is still to come.
std::chrono::steady_clock::time_point held_until();

}  // namespace tare::suite::gpu
