// What a suite includes to declare GPU families. The harness owns the stream, empties the L2 cache
// before every operation, and waits for the device after it. A variant only queues its work on
// `stream()`.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "tare/suite.hpp"

namespace tare::suite::gpu {

enum class Timing {
  events,      ///< The device's time once the work is queued, and the host's for queueing it.
  wall_clock,  ///< From one idle device to the next, for work that the host has a part in.
};

Device& device(Timing timing);

template <class Fixture>
Family<Fixture> family(Suite& suite, std::string name, Timing timing = Timing::events) {
  return suite.family<Fixture>(std::move(name)).on(device(timing));
}

/// Throws outside a family that was declared with `gpu::family`: nothing else would wait for it.
cudaStream_t stream();

/// Throws unless `code` is cudaSuccess.
void check(cudaError_t code, const char* call);

/// A checked launch on `stream()`.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), std::int64_t blocks, unsigned threads,
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(threads);
  config.stream = stream();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "cudaLaunchKernelEx");
}

// For fixtures. The pointers are to device memory, which is examined where it lies.

/// Writes `poison_byte`.
void poison(void* data, std::size_t bytes);

/// Writes small whole numbers that depend on their positions.
void scramble(float* data, std::size_t count);

/// Depends on every byte and on its position. For `Output::digest`.
std::uint64_t digest(const void* data, std::size_t bytes);

/// Says exactly what a block holds, if that is `element` bytes over and over. The expected output
/// is `suite::repetition` of one element on the host.
Output repetition(const void* data, std::size_t bytes, std::size_t element);

void upload(void* data, const void* host, std::size_t bytes);

}  // namespace tare::suite::gpu
