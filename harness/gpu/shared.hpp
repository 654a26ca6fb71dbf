// A value in host memory that a running kernel can read and write too.
#pragma once

#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {

/// It is left for the end of the process to release.
template <class T>
struct Shared {
  Shared() {
    void* host = nullptr;
    void* device = nullptr;
    check(cudaHostAlloc(&host, sizeof(T), cudaHostAllocMapped), "cudaHostAlloc");
    check(cudaHostGetDevicePointer(&device, host, 0), "cudaHostGetDevicePointer");
    on_host = static_cast<T*>(host);
    on_device = static_cast<T*>(device);
  }

  volatile T* on_host;
  T* on_device;
};

}  // namespace tare::suite::gpu
