// The core's calls to the CUDA runtime: errors as exceptions, and the pool that device arrays take
// their memory from.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <map>
#include <mutex>
#include <stdexcept>
#include <string>

#include "tare/core/config.hpp"

namespace tare::core::device {

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t code, const char* call)
      : std::runtime_error(std::string(call) + ": " + cudaGetErrorString(code)), code_(code) {}

  cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

inline void check(cudaError_t code, const char* call) {
  if (code != cudaSuccess) throw CudaError(code, call);
}

/// The core's pool on the current device. It keeps what is freed, where the default pool would give
/// it back at every synchronisation; `cudaMemPoolTrimTo` releases it.
inline cudaMemPool_t pool() {
  static std::mutex mutex;
  static std::map<int, cudaMemPool_t> pools;
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  const std::lock_guard lock(mutex);
  if (const auto found = pools.find(device); found != pools.end()) return found->second;

  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t created = nullptr;
  check(cudaMemPoolCreate(&created, &properties), "cudaMemPoolCreate");
  std::uint64_t keep_all = UINT64_MAX;
  check(cudaMemPoolSetAttribute(created, cudaMemPoolAttrReleaseThreshold, &keep_all),
        "cudaMemPoolSetAttribute");
  return pools[device] = created;
}

namespace detail {

inline void* allocate(std::size_t bytes, cudaStream_t stream) {
  void* block = nullptr;
  check(cudaMallocFromPoolAsync(&block, bytes, pool(), stream), "cudaMallocFromPoolAsync");
  return block;
}

/// Destructors call this and cannot throw. The runtime keeps a failure for `cudaGetLastError`, and
/// one that has damaged the context also fails the next checked call.
inline void deallocate(void* block, cudaStream_t stream) noexcept {
  const cudaError_t code = cudaFreeAsync(block, stream);
  if (code != cudaSuccess && code != cudaErrorCudartUnloading) {
    std::fprintf(stderr, "tare::core: cudaFreeAsync: %s\n", cudaGetErrorString(code));
  }
}

/// Device memory for the work that is queued on `stream` during its life.
class Scratch {
 public:
  Scratch(Index bytes, cudaStream_t stream)
      : block_(allocate(static_cast<std::size_t>(bytes), stream)), stream_(stream) {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { deallocate(block_, stream_); }

  std::byte* data() const { return static_cast<std::byte*>(block_); }

 private:
  void* block_;
  cudaStream_t stream_;
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), Index blocks, unsigned threads, cudaStream_t stream,
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(threads);
  config.stream = stream;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "cudaLaunchKernelEx");
}

}  // namespace detail
}  // namespace tare::core::device
