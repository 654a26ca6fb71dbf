#pragma once

#include <cuda_runtime.h>

namespace thrust::cuda {

inline constexpr struct {
  static cudaStream_t on(cudaStream_t stream) { return stream; }
} par_nosync{};

}  // namespace thrust::cuda
