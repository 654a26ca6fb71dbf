// An event on the default stream says nothing of a non-blocking stream, which a library may have
// made for itself. Drivers for CUDA 12.5 and later can order all of a context's streams at once.
#pragma once

#include <cuda_runtime.h>

namespace tare::suite::gpu {

/// Whether the driver can. The other two functions are only for one that does.
bool can_order_all_streams();

/// Makes the work that any stream is given from now on wait for `event`.
void start_all_streams_after(cudaEvent_t event);

/// Makes `stream` wait for the work that all streams have been given so far.
void join_all_streams(cudaStream_t stream);

}  // namespace tare::suite::gpu
