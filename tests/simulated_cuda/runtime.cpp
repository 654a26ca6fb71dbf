#include <cuda_runtime.h>
#include <cupti.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <thread>

using Clock = std::chrono::steady_clock;

/// The null stream is the legacy default one.
struct SimulatedStream {
  bool blocking = true;
};

struct SimulatedEvent {
  std::optional<Clock::time_point> reached;
  bool is_of_context = false;
};

namespace {

struct Work {
  cudaStream_t stream;
  std::function<void()> run;
  std::optional<Clock::time_point> began = {};
  bool follows_all = false;   ///< It waits for the earlier work of every stream.
  bool precedes_all = false;  ///< The later work of every stream waits for it.
};

/// Ends a kernel that is waiting for the host, to be run again later.
struct StillWaiting {};

std::deque<SimulatedStream> streams;
std::deque<SimulatedEvent> events;
std::list<Work> queue;

// For clock64.
Clock::time_point kernel_began;
int clock_readings = 0;
bool running_ahead = false;

long setting(const char* name, long fallback) {
  const char* const text = std::getenv(name);
  return text == nullptr ? fallback : std::stol(text);
}

template <class T>
cudaError_t give(T* out, const T& value) {
  *out = value;
  return cudaSuccess;
}

cudaError_t make_context() {
  static const cudaError_t result = [] {
    const char* const path = std::getenv("SIMULATED_CUDA_CARD");
    const int card = path == nullptr ? -1 : open(path, O_WRONLY | O_APPEND | O_CREAT, 0600);
    const bool idle = card < 0 || flock(card, LOCK_EX | LOCK_NB) == 0;
    if (setting("SIMULATED_CUDA_MODE", 0) == cudaComputeModeDefault) {
      flock(card, LOCK_SH);
    } else if (!idle) {
      return cudaErrorDevicesUnavailable;
    }
    if (card >= 0) dprintf(card, idle ? "cold\n" : "warm\n");
    if (idle)
      std::this_thread::sleep_for(std::chrono::milliseconds(setting("SIMULATED_CUDA_START", 0)));
    return cudaSuccess;
  }();
  return result;
}

cudaError_t reserve(void** block, size_t bytes) {
  if (make_context() != cudaSuccess) return make_context();
  const bool fits = bytes <= static_cast<size_t>(setting("SIMULATED_CUDA_MEMORY", 1L << 30));
  return fits && posix_memalign(block, 256, bytes) == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t allocate(const char* name, void** block, size_t bytes) {
  const cudaError_t code = reserve(block, bytes);
  auto address = reinterpret_cast<CUdeviceptr>(code == cudaSuccess ? *block : nullptr);
  const cuMemAlloc_v2_params given{&address, bytes};
  simulated::announce(name, CUPTI_API_EXIT, &given, static_cast<CUresult>(code));
  return code;
}

void announce_free(const char* name, void* block) {
  const auto address = reinterpret_cast<CUdeviceptr>(block);
  simulated::announce(name, CUPTI_API_ENTER, &address);
}

cudaError_t wait_for(const char* name, cudaStream_t stream) {
  simulated::announce(name, CUPTI_API_ENTER);
  return simulated::finish(stream);
}

/// Whether work on one of them waits for earlier work on the other.
bool are_ordered(cudaStream_t a, cudaStream_t b) {
  return a == b || (a == nullptr && b->blocking) || (b == nullptr && a->blocking);
}

void run(std::list<Work>::iterator work) {
  kernel_began = *(work->began = work->began.value_or(Clock::now()));
  clock_readings = 0;
  work->run();
  queue.erase(work);
}

const std::chrono::microseconds latency(setting("SIMULATED_CUDA_LATENCY", 0));

void run_ahead() {
  if (latency.count() == 0) return;
  running_ahead = true;
  try {
    while (!queue.empty()) run(queue.begin());
  } catch (const StillWaiting&) {  // NOLINT(bugprone-empty-catch): it stays first in the queue
  }
  running_ahead = false;
}

}  // namespace

/// Two cycles a nanosecond, or one while throttled. A kernel's first reading is when it began, also
/// if it is run again.
long long clock64() {
  if (++clock_readings > 2 && running_ahead) throw StillWaiting();
  const Clock::duration passed =
      clock_readings == 1 ? Clock::duration() : Clock::now() - kernel_began;
  return (kernel_began < simulated::throttled_until ? 1 : 2) *
         std::chrono::nanoseconds(passed).count();
}

cudaError_t simulated::finish(cudaStream_t stream) {
  run_ahead();
  std::set<cudaStream_t> waiting;
  bool needs_all = false;
  std::deque<std::list<Work>::iterator> needed;
  for (auto work = queue.end(); work != queue.begin();) {
    --work;
    const auto waits_for_it = [&](cudaStream_t later) { return are_ordered(later, work->stream); };
    const bool is_needed = needs_all || work->stream == stream ||
                           (work->precedes_all && !needed.empty()) ||
                           std::ranges::any_of(waiting, waits_for_it);
    if (!is_needed) continue;
    needs_all = needs_all || work->follows_all;
    waiting.insert(work->stream);
    needed.push_front(work);
  }
  std::ranges::for_each(needed, run);
  return simulated::sticky_error;
}

cudaError_t simulated::enqueue(cudaStream_t stream, std::function<void()> work) {
  queue.push_back({stream, std::move(work)});
  for (const auto until = Clock::now() + latency; Clock::now() < until;) {
  }
  run_ahead();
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
  if (which == cudaDevAttrComputeMode)
    return give(value, static_cast<int>(setting("SIMULATED_CUDA_MODE", 0)));
  if (which == cudaDevAttrClockRate) return give(value, 2'000'000);
  return give(value, which == cudaDevAttrMemoryClockRate ? 1'000'000 : 4096);
}
cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int) {
  std::strncpy(text, "0000:00:01.0", static_cast<size_t>(length));
  return cudaSuccess;
}
cudaError_t cudaDriverGetVersion(int* version) {
  return give(version, static_cast<int>(setting("SIMULATED_CUDA_DRIVER", CUDART_VERSION)));
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  *stream = &streams.emplace_back(SimulatedStream{flags != cudaStreamNonBlocking});
  return make_context();
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return wait_for("cuStreamSynchronize", stream);
}
cudaError_t cudaStreamQuery(cudaStream_t stream) { return wait_for("cuStreamQuery_ptsz", stream); }
cudaError_t cudaDeviceSynchronize() {
  simulated::announce("cuCtxSynchronize_v2", CUPTI_API_ENTER);
  // A non-blocking stream's work comes as late as it may, or as early with a latency.
  simulated::finish(nullptr);
  while (!queue.empty()) run(queue.begin());
  return simulated::sticky_error;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return give(event, &events.emplace_back()); }
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  *event = {};
  return simulated::enqueue(stream, [=] { event->reached = Clock::now(); });
}
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned) {
  return cudaEventCreate(event);
}

// The driver's own calls. Each event is taken to be the last that was recorded.
int cuCtxGetCurrent(void** context) { return give<void*>(context, &queue); }
int cuCtxWaitEvent(void*, cudaEvent_t) {
  queue.push_back({.stream = nullptr, .run = [] {}, .precedes_all = true});
  return 0;
}
int cuCtxRecordEvent(void*, cudaEvent_t event) {
  event->is_of_context = true;
  return 0;
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  queue.push_back({.stream = stream, .run = [] {}, .follows_all = event->is_of_context});
  return cudaSuccess;
}
cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  if (!start->reached || !stop->reached) return cudaErrorNotReady;
  const std::chrono::duration<float, std::milli> elapsed = *stop->reached - *start->reached;
  return give(milliseconds, elapsed.count());
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return give<void*>(pool, &queue);
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, int, void*) { return cudaSuccess; }

cudaError_t cudaMalloc(void** p, size_t n) { return allocate("cuMemAlloc_v2", p, n); }
cudaError_t cudaMallocPitch(void** p, size_t* pitch, size_t width, size_t height) {
  const cudaError_t code = reserve(p, (*pitch = width + 64) * height);
  auto address = reinterpret_cast<CUdeviceptr>(*p);
  const cuMemAllocPitch_v2_params given{&address, pitch, width, height};
  simulated::announce("cuMemAllocPitch_v2", CUPTI_API_EXIT, &given, static_cast<CUresult>(code));
  return code;
}
cudaError_t cudaMallocAsync(void** p, size_t n, cudaStream_t) {
  return allocate("cuMemAllocAsync", p, n);
}
cudaError_t cudaMallocFromPoolAsync(void** p, size_t n, cudaMemPool_t, cudaStream_t) {
  return allocate("cuMemAllocFromPoolAsync", p, n);
}
cudaError_t cudaHostAlloc(void** p, size_t n, unsigned) { return reserve(p, n); }
cudaError_t cudaHostGetDevicePointer(void** device, void* host, unsigned) {
  return give(device, host);
}
cudaError_t cudaFree(void* block) {
  announce_free("cuMemFree_v2", block);
  std::free(block);
  return make_context();
}
cudaError_t cudaFreeAsync(void* block, cudaStream_t stream) {
  announce_free("cuMemFreeAsync", block);
  return simulated::enqueue(stream, [=] { std::free(block); });
}

cudaError_t cudaMemsetAsync(void* data, int byte, size_t bytes, cudaStream_t stream) {
  ++simulated::memsets;
  return simulated::enqueue(stream, [=] { std::memset(data, byte, bytes); });
}
cudaError_t cudaMemset2DAsync(void* data, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
  return simulated::enqueue(stream, [=] {
    for (size_t row = 0; row != height; ++row)
      std::memset(static_cast<char*>(data) + row * pitch, byte, width);
  });
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  return wait_for("cuMemcpyDtoH_v2", nullptr);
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
