// A variant that waits for the device, or polls it, ends the hold first. Otherwise it would wait
// for the hold to run out, and its work on a non-blocking stream could be over before the start
// event. The linker's --wrap sends the calls here, as it does to allocations.cpp.
#include <cuda_runtime.h>

#include "gpu/hold.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the linker's names
#define TARE_RELEASE_BEFORE(name, parameters, arguments) \
  extern "C" cudaError_t __real_##name parameters;       \
  extern "C" cudaError_t __wrap_##name parameters {      \
    tare::suite::gpu::release_device();                  \
    return __real_##name arguments;                      \
  }

TARE_RELEASE_BEFORE(cudaDeviceSynchronize, (), ())
TARE_RELEASE_BEFORE(cudaEventSynchronize, (cudaEvent_t event), (event))
TARE_RELEASE_BEFORE(cudaStreamSynchronize, (cudaStream_t stream), (stream))
TARE_RELEASE_BEFORE(cudaStreamSynchronize_ptsz, (cudaStream_t stream), (stream))
TARE_RELEASE_BEFORE(cudaEventQuery, (cudaEvent_t event), (event))
TARE_RELEASE_BEFORE(cudaStreamQuery, (cudaStream_t stream), (stream))
TARE_RELEASE_BEFORE(cudaStreamQuery_ptsz, (cudaStream_t stream), (stream))
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
