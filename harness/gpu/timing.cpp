// Times one GPU operation: between two events, or by the wall clock.
#include <chrono>

#include "gpu/allocations.hpp"
#include "gpu/hold.hpp"
#include "gpu/status.hpp"
#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void wait_for_device() {
  check(cudaGetLastError(), "a launch");
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

/// Made once in a process, and left for its end to release.
struct Resources {
  Resources() {
    if (const std::string reason = unavailability(); !reason.empty()) throw Skip(reason);
    check(cudaStreamCreate(&stream), "cudaStreamCreate");
    check(cudaEventCreate(&started), "cudaEventCreate");
    check(cudaEventCreate(&stopped), "cudaEventCreate");
    cache_bytes = static_cast<std::size_t>(attribute(cudaDevAttrL2CacheSize));
    check(cudaMalloc(&cache_filler, cache_bytes), "cudaMalloc");

    // An idle card has lowered its clocks.
    for (const auto start = Clock::now(); seconds_since(start) < 0.1; wait_for_device()) {
      for (int k = 0; k != 16; ++k) evict_cache();
    }
  }

  void evict_cache() const {
    check(cudaMemsetAsync(cache_filler, 1, cache_bytes, stream), "cudaMemsetAsync");
  }

  cudaStream_t stream = nullptr;
  cudaEvent_t started = nullptr;
  cudaEvent_t stopped = nullptr;
  void* cache_filler = nullptr;
  std::size_t cache_bytes = 0;
};

const Resources* opened = nullptr;

class CudaDevice : public Device {
 public:
  DeviceStatus status() override { return probe(); }
  void open() override {
    static const Resources resources;
    opened = &resources;
    // Forgets a failure that an earlier case has been charged with.
    cudaGetLastError();
    forget_failed_allocation();
  }
  void close() override { opened = nullptr; }
  void settle() override { wait_for_device(); }
  bool ran_out_of_memory() const override { return last_allocation_failed(); }
  AllocationCount allocations() const override { return device_allocations(); }

  /// An exclusive card has room for one context, which the timed launches need. The open driver
  /// alone must then keep it started.
  void keep_started() override {
    if (unavailability().empty() && !is_exclusive()) check(cudaFree(nullptr), "cudaFree");
  }
};

/// The events are on the legacy default stream. Every blocking stream waits for that one, and it
/// for them, so their work falls between the events too.
class EventTimer final : public CudaDevice {
 public:
  void start() override {
    opened->evict_cache();
    wait_for_device();
    hold_device();
    check(cudaEventRecord(opened->started, cudaStreamLegacy), "cudaEventRecord");
  }

  double stop() override {
    check(cudaEventRecord(opened->stopped, cudaStreamLegacy), "cudaEventRecord");
    release_device();
    check(cudaEventSynchronize(opened->stopped), "cudaEventSynchronize");
    // Work on a non-blocking stream escapes the events. The wait for it counts, once it is longer
    // than an idle device takes to answer.
    const auto finished = Clock::now();
    wait_for_device();
    const double overhang = seconds_since(finished);

    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, opened->started, opened->stopped),
          "cudaEventElapsedTime");
    return milliseconds * 1e-3 + (overhang > 50e-6 ? overhang : 0);
  }
};

class WallTimer final : public CudaDevice {
 public:
  void start() override {
    opened->evict_cache();
    wait_for_device();
    started_ = Clock::now();
  }

  double stop() override {
    wait_for_device();
    return seconds_since(started_);
  }

 private:
  Clock::time_point started_;
};

}  // namespace

Device& device(Timing timing) {
  static EventTimer events;
  static WallTimer wall_clock;
  return timing == Timing::events ? static_cast<Device&>(events) : wall_clock;
}

cudaStream_t stream() {
  if (opened == nullptr) throw std::logic_error("declare GPU work with tare::suite::gpu::family");
  return opened->stream;
}

void check(cudaError_t code, const char* call) {
  if (code == cudaSuccess) return;
  if (code == cudaErrorMemoryAllocation) throw Skip("too little device memory");
  if (code == cudaErrorNoKernelImageForDevice) {
    throw Skip("not built for this GPU; add it to CMAKE_CUDA_ARCHITECTURES");
  }
  if (code == cudaErrorDevicesUnavailable) {
    throw DeviceTaken(is_exclusive()
                          ? "the GPU is in exclusive-process mode, and another process has it"
                          : cudaGetErrorString(code));
  }
  throw std::runtime_error(std::string(call) + ": " + cudaGetErrorString(code));
}

}  // namespace tare::suite::gpu
