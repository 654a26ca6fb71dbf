// The launch shape that the hand-written CUDA kernels share.
#pragma once

#include <cuda_runtime.h>

#include "kernels/shape.hpp"

namespace tare::kernels::gpu {

inline constexpr unsigned threads = 256;

/// Enough thread blocks for one item a thread.
inline Index blocks_for(Index items) { return (items + threads - 1) / threads; }

__device__ inline Index thread_number() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace tare::kernels::gpu
