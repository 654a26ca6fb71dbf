// A shared library that allocates device memory for the GPU toy.
#include <cuda_runtime.h>

/// Holds 300 bytes at most, of the 350 that it allocates.
void allocate_in_library() {
  void* first = nullptr;
  void* second = nullptr;
  std::size_t pitch = 0;
  cudaMalloc(&first, 100);
  cudaMallocPitch(&second, &pitch, 20, 10);
  cudaFree(first);
  cudaMallocAsync(&first, 50, nullptr);
  cudaFreeAsync(first, nullptr);
  cudaFree(second);
}
