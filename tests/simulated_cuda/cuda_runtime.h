#pragma once

// Enough of the CUDA runtime to compile device code as plain C++ and run it over a simulated grid.
// Work is queued and runs only at a synchronisation, so a missing one gives a wrong result. It
// proves indexing and ordering, never speed.
//
// Variables of the environment, each after SIMULATED_CUDA_:
//   ERROR     what cudaGetDeviceCount returns
//   MEMORY    the largest allocation
//   MODE      the compute mode
//   START     the milliseconds that making a context takes, unless another process has one
//   CARD      a file through which processes see each other's contexts; each adds "cold" or "warm"
//   LATENCY   the microseconds that queueing anything takes. The device then runs ahead as it can.
//   DRIVER    the version of CUDA that the driver supports, such as 12040

#include <chrono>
#include <cstddef>
#include <functional>

// NOLINTBEGIN: these names and types are CUDA's
#define TARE_SIMULATED_CUDA
#define CUDART_VERSION 13000
#define __global__
#define __device__
#define __grid_constant__

struct dim3 {
  dim3(unsigned length = 1) : x(length) {}
  unsigned x;
};
struct __attribute__((aligned(16), may_alias)) uint4 {
  unsigned x, y, z, w;
};
inline dim3 gridDim, blockDim, blockIdx, threadIdx;

inline void atomicAdd(unsigned long long* total, unsigned long long value) { *total += value; }
long long clock64();

enum cudaError_t {
  cudaSuccess = 0,
  cudaErrorMemoryAllocation = 2,
  cudaErrorCudartUnloading = 4,
  cudaErrorInvalidConfiguration = 9,
  cudaErrorStubLibrary = 34,
  cudaErrorInsufficientDriver = 35,
  cudaErrorDevicesUnavailable = 46,
  cudaErrorNoDevice = 100,
  cudaErrorNoKernelImageForDevice = 209,
  cudaErrorNotReady = 600,
  cudaErrorIllegalAddress = 700,
};
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
enum cudaDeviceAttr {
  cudaDevAttrClockRate,
  cudaDevAttrComputeMode,
  cudaDevAttrL2CacheSize,
  cudaDevAttrMemoryClockRate,
  cudaDevAttrGlobalMemoryBusWidth
};
enum { cudaMemAllocationTypePinned, cudaMemLocationTypeDevice, cudaMemPoolAttrReleaseThreshold };
enum { cudaStreamNonBlocking = 1, cudaHostAllocMapped, cudaEventDisableTiming };
enum { cudaComputeModeDefault, cudaComputeModeProhibited = 2, cudaComputeModeExclusiveProcess };

using cudaStream_t = struct SimulatedStream*;
using cudaEvent_t = struct SimulatedEvent*;
using cudaMemPool_t = void*;
inline constexpr cudaStream_t cudaStreamLegacy = nullptr;

struct cudaDeviceProp {
  char name[256];
};
struct cudaMemPoolProps {
  int allocType;
  struct {
    int type, id;
  } location;
};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

extern "C" {
const char* cudaGetErrorString(cudaError_t);
cudaError_t cudaGetLastError();
cudaError_t cudaGetDeviceCount(int*);
cudaError_t cudaGetDevice(int*);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp*, int);
cudaError_t cudaDeviceGetAttribute(int*, cudaDeviceAttr, int);
cudaError_t cudaDeviceGetPCIBusId(char*, int, int);
cudaError_t cudaDriverGetVersion(int*);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamCreate(cudaStream_t*);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaEventCreate(cudaEvent_t*);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t*, unsigned);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t);
cudaError_t cudaEventElapsedTime(float*, cudaEvent_t, cudaEvent_t);
cudaError_t cudaMemPoolCreate(cudaMemPool_t*, const cudaMemPoolProps*);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, int, void*);
cudaError_t cudaMalloc(void**, size_t);
cudaError_t cudaMallocPitch(void**, size_t*, size_t, size_t);
cudaError_t cudaMallocAsync(void**, size_t, cudaStream_t);
cudaError_t cudaMallocFromPoolAsync(void**, size_t, cudaMemPool_t, cudaStream_t);
cudaError_t cudaHostAlloc(void**, size_t, unsigned);
cudaError_t cudaHostGetDevicePointer(void**, void*, unsigned);
cudaError_t cudaFree(void*);
cudaError_t cudaFreeAsync(void*, cudaStream_t);
cudaError_t cudaMemsetAsync(void*, int, size_t, cudaStream_t);
cudaError_t cudaMemset2DAsync(void*, size_t, int, size_t, size_t, cudaStream_t);
cudaError_t cudaMemcpy(void*, const void*, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void*, const void*, size_t, cudaMemcpyKind, cudaStream_t);
}

namespace simulated {

inline int launches = 0;
inline int memsets = 0;
/// Until then, the clock runs at half its rate.
inline std::chrono::steady_clock::time_point throttled_until;
/// Once set, every synchronisation returns it, as after a fault in a kernel.
inline cudaError_t sticky_error = cudaSuccess;

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
/// Runs what is queued on `stream`, and all that this waits for.
cudaError_t finish(cudaStream_t stream);

}  // namespace simulated

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "too many bytes of kernel parameters");
  const unsigned blocks = config->gridDim.x;
  const unsigned threads = config->blockDim.x;
  if (blocks == 0 || blocks > 0x7fffffff || threads == 0 || threads > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  ++simulated::launches;
  return simulated::enqueue(config->stream, [=] {
    gridDim = blocks;
    blockDim = threads;
    for (blockIdx.x = 0; blockIdx.x != blocks; ++blockIdx.x) {
      for (threadIdx.x = 0; threadIdx.x != threads; ++threadIdx.x) kernel(arguments...);
    }
  });
}
// NOLINTEND
