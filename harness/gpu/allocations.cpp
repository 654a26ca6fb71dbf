// The linker's --wrap sends every call that is linked into the suite through here, whichever
// library made it. Calls from inside a shared library, and the driver API, are not seen.
#include "gpu/allocations.hpp"

#include <cuda_runtime.h>

#include <mutex>

namespace {

std::mutex mutex;
tare::suite::AllocationCount total;
bool failed = false;

cudaError_t counted(std::size_t bytes, cudaError_t result) {
  const std::lock_guard lock(mutex);
  total.add({}, {1, bytes});
  failed = result == cudaErrorMemoryAllocation;
  return result;
}

}  // namespace

tare::suite::AllocationCount tare::suite::gpu::device_allocations() {
  const std::lock_guard lock(mutex);
  return total;
}

bool tare::suite::gpu::last_allocation_failed() {
  const std::lock_guard lock(mutex);
  return failed;
}

void tare::suite::gpu::forget_failed_allocation() {
  const std::lock_guard lock(mutex);
  failed = false;
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
#define TARE_WRAP(name, parameters, arguments, bytes) \
  extern "C" cudaError_t __real_##name parameters;    \
  extern "C" cudaError_t __wrap_##name parameters {   \
    return counted(bytes, __real_##name arguments);   \
  }

TARE_WRAP(cudaMalloc, (void** p, size_t n), (p, n), n)
TARE_WRAP(cudaMallocManaged, (void** p, size_t n, unsigned flags), (p, n, flags), n)
TARE_WRAP(cudaMallocPitch, (void** p, size_t* pitch, size_t w, size_t h), (p, pitch, w, h), (w * h))
TARE_WRAP(cudaMallocAsync, (void** p, size_t n, cudaStream_t s), (p, n, s), n)
TARE_WRAP(cudaMallocAsync_ptsz, (void** p, size_t n, cudaStream_t s), (p, n, s), n)
TARE_WRAP(cudaMallocFromPoolAsync, (void** p, size_t n, cudaMemPool_t pool, cudaStream_t s),
          (p, n, pool, s), n)
TARE_WRAP(cudaMallocFromPoolAsync_ptsz, (void** p, size_t n, cudaMemPool_t pool, cudaStream_t s),
          (p, n, pool, s), n)
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
