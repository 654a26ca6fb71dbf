#include <atomic>

#include "gpu/hold.hpp"
#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {
namespace {

constexpr long long longest_hold = 2'000'000;  // Cycles of a clock of 1 to 3 GHz.

/// In host memory that the device can read.
std::atomic<volatile int*> is_held = nullptr;

__global__ void wait_for_host(const volatile int* held) {
  const long long started = clock64();
  while (*held != 0 && clock64() - started < longest_hold) {
  }
}

}  // namespace

void hold_device() {
  static const volatile int* const on_device = [] {
    void* host = nullptr;
    void* device = nullptr;
    check(cudaHostAlloc(&host, sizeof(int), cudaHostAllocMapped), "cudaHostAlloc");
    check(cudaHostGetDevicePointer(&device, host, 0), "cudaHostGetDevicePointer");
    is_held = static_cast<int*>(host);
    return static_cast<int*>(device);
  }();
  *is_held = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = config.blockDim = dim3(1);
  config.stream = cudaStreamLegacy;
  check(cudaLaunchKernelEx(&config, wait_for_host, on_device), "cudaLaunchKernelEx");
}

void release_device() {
  if (is_held != nullptr) *is_held = 0;
}

}  // namespace tare::suite::gpu
