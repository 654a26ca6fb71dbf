// Asks CUDA whether there is a device and what it is. A GPU suite tells the driver that.
#pragma once

#include <cuda_runtime.h>

#include "tare/suite/stopwatch.hpp"

namespace tare::suite::gpu {

/// Why no device can be used. Empty if one can.
std::string unavailability();

int attribute(cudaDeviceAttr which);

/// Whether only one process at a time can have a context.
bool is_exclusive();

/// Creates no context, so whatever load it finds on the card is someone else's.
DeviceStatus probe();

}  // namespace tare::suite::gpu
