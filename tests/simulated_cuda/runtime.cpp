#include <cuda_runtime.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <optional>
#include <string>
#include <vector>

using Queue = std::vector<std::function<void()>>;

/// Blocking streams wait for the default stream and it for them; one queue stands for them all.
struct SimulatedStream {
  Queue queue;
};

struct SimulatedEvent {
  std::optional<std::chrono::steady_clock::time_point> reached;
};

namespace {

SimulatedStream blocking;
SimulatedStream non_blocking;
std::deque<SimulatedEvent> events;

long setting(const char* name, long fallback) {
  const char* const text = std::getenv(name);
  return text == nullptr ? fallback : std::stol(text);
}

template <class T>
cudaError_t give(T* out, const T& value) {
  *out = value;
  return cudaSuccess;
}

cudaError_t allocate(void** block, size_t bytes) {
  const bool fits = bytes <= static_cast<size_t>(setting("SIMULATED_CUDA_MEMORY", 1L << 30));
  return fits && posix_memalign(block, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

}  // namespace

cudaError_t simulated::enqueue(cudaStream_t stream, std::function<void()> work) {
  (stream == nullptr ? &blocking : stream)->queue.push_back(std::move(work));
  return cudaSuccess;
}

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
extern "C" {

const char* cudaGetErrorString(cudaError_t code) {
  return code == cudaErrorIllegalAddress ? "an illegal memory access" : "a simulated error";
}
cudaError_t cudaGetLastError() { return simulated::sticky_error; }

cudaError_t cudaGetDeviceCount(int* count) {
  const auto code = static_cast<cudaError_t>(setting("SIMULATED_CUDA_ERROR", 0));
  return code == cudaSuccess ? give(count, 1) : code;
}
cudaError_t cudaGetDevice(int* device) { return give(device, 0); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int) {
  return give(properties, {"simulated grid"});
}
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int) {
  return give(value, which == cudaDevAttrMemoryClockRate ? 1'000'000 : 4096);
}
cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int) {
  std::strncpy(text, "0000:00:01.0", static_cast<size_t>(length));
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) { return give(version, CUDART_VERSION); }

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return give(stream, &blocking); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return give(stream, flags == cudaStreamNonBlocking ? &non_blocking : &blocking);
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  Queue& queue = (stream == nullptr ? &blocking : stream)->queue;
  for (const auto& work : queue) work();
  queue.clear();
  return simulated::sticky_error;
}
cudaError_t cudaDeviceSynchronize() {
  cudaStreamSynchronize(&blocking);
  return cudaStreamSynchronize(&non_blocking);
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return give(event, &events.emplace_back()); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  event->reached.reset();
  return simulated::enqueue(stream, [=] { event->reached = std::chrono::steady_clock::now(); });
}
cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaStreamSynchronize(&blocking); }
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (!start->reached || !stop->reached) return cudaErrorNotReady;
  const std::chrono::duration<float, std::milli> elapsed = *stop->reached - *start->reached;
  return give(milliseconds, elapsed.count());
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return give<void*>(pool, &blocking);
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, int, void*) { return cudaSuccess; }

cudaError_t cudaMalloc(void** p, size_t n) { return allocate(p, n); }
cudaError_t cudaMallocManaged(void** p, size_t n, unsigned) { return allocate(p, n); }
cudaError_t cudaMallocPitch(void** p, size_t* pitch, size_t width, size_t height) {
  return allocate(p, (*pitch = width) * height);
}
cudaError_t cudaMallocAsync(void** p, size_t n, cudaStream_t) { return allocate(p, n); }
cudaError_t cudaMallocAsync_ptsz(void** p, size_t n, cudaStream_t) { return allocate(p, n); }
cudaError_t cudaMallocFromPoolAsync(void** p, size_t n, cudaMemPool_t, cudaStream_t) {
  return allocate(p, n);
}
cudaError_t cudaMallocFromPoolAsync_ptsz(void** p, size_t n, cudaMemPool_t, cudaStream_t) {
  return allocate(p, n);
}
cudaError_t cudaFreeAsync(void* block, cudaStream_t stream) {
  return simulated::enqueue(stream, [=] { std::free(block); });
}

cudaError_t cudaMemsetAsync(void* data, int byte, size_t bytes, cudaStream_t stream) {
  ++simulated::memsets;
  return simulated::enqueue(stream, [=] { std::memset(data, byte, bytes); });
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  if (kind != cudaMemcpyHostToDevice) {
    return simulated::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  }
  // Pageable memory is staged before the call returns.
  return simulated::enqueue(stream,
                            [to, staged = std::string(static_cast<const char*>(from), bytes)] {
                              staged.copy(static_cast<char*>(to), staged.size());
                            });
}
}
// NOLINTEND(readability-identifier-naming)
