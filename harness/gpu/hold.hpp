// An idle device would reach the start event at once, and then wait for the host to queue the work.
// That wait, of some microseconds for each launch, is longer than a small operation. So a kernel
// holds the device back until everything is queued.
#pragma once

namespace tare::suite::gpu {

/// Queues that kernel on the legacy default stream, which holds up every blocking stream. It ends
/// by itself after about a millisecond, since a variant may wait for the device in a way that
/// waits.cpp does not see.
void hold_device();

/// Lets the device go on. It does nothing if the device is not held.
void release_device();

}  // namespace tare::suite::gpu
