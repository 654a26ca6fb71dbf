#include <atomic>

#include "gpu/hold.hpp"
#include "gpu/shared.hpp"

namespace tare::suite::gpu {
namespace {

constexpr long long longest_hold = 2'000'000;  // Cycles of a clock of 1 to 3 GHz.

/// In host memory that the device can read.
std::atomic<volatile int*> is_held = nullptr;
std::atomic<std::chrono::steady_clock::time_point> released;

__global__ void wait_for_host(const volatile int* held) {
  const long long started = clock64();
  while (*held != 0 && clock64() - started < longest_hold) {
  }
}

}  // namespace

void hold_device() {
  static const Shared<int> flag;
  is_held = flag.on_host;
  *is_held = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = config.blockDim = dim3(1);
  config.stream = cudaStreamLegacy;
  check(cudaLaunchKernelEx(&config, wait_for_host, flag.on_device), "cudaLaunchKernelEx");
}

void release_device() {
  if (is_held == nullptr || *is_held == 0) return;
  released = std::chrono::steady_clock::now();
  *is_held = 0;
}

std::chrono::steady_clock::time_point held_until() {
  return *is_held != 0 ? std::chrono::steady_clock::now() : released.load();
}

}  // namespace tare::suite::gpu
