// Counts a GPU suite's allocations of device memory, as suite/allocations.cpp does on the host.
#pragma once

#include "tare/suite/stopwatch.hpp"

namespace tare::suite::gpu {

/// Every call so far to one of the CUDA runtime's allocators of linear device memory.
AllocationCount device_allocations();

/// Whether the latest of those calls found too little memory.
bool last_allocation_failed();
void forget_failed_allocation();

}  // namespace tare::suite::gpu
