// Times one GPU operation: between two events, or by the wall clock.
#include <chrono>

#include "gpu/all_streams.hpp"
#include "gpu/clock_rate.hpp"
#include "gpu/driver_calls.hpp"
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
    watch_driver_calls();
    check(cudaStreamCreate(&stream), "cudaStreamCreate");
    check(cudaEventCreate(&started), "cudaEventCreate");
    check(cudaEventCreate(&stopped), "cudaEventCreate");
    orders_all_streams = can_order_all_streams();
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
  bool orders_all_streams = false;
};

const Resources* opened = nullptr;

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(Timing timing) : timing_(timing) {}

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
  void start_following_blocks() override { start_following_device_blocks(); }
  std::uint64_t stop_following_blocks() override { return stop_following_device_blocks(); }
  bool is_throttled() override { return clock_is_throttled(); }
  double host_seconds() const override { return host_seconds_; }

  /// An exclusive card has room for one context, which the timed launches need. The open driver
  /// alone must then keep it started.
  void keep_started() override {
    if (unavailability().empty() && !is_exclusive()) check(cudaFree(nullptr), "cudaFree");
  }

  void start() override {
    opened->evict_cache();
    wait_for_device();
    if (uses_events()) {
      hold_device();
      check(cudaEventRecord(opened->started, cudaStreamLegacy), "cudaEventRecord");
      start_all_streams_after(opened->started);
    }
    started_ = Clock::now();
  }

  double stop() override {
    if (!uses_events()) {
      wait_for_device();
      return seconds_since(started_);
    }
    // Once a variant has waited for the device, the rest of its time falls between the events.
    host_seconds_ += std::chrono::duration<double>(held_until() - started_).count();
    join_all_streams(cudaStreamLegacy);
    check(cudaEventRecord(opened->stopped, cudaStreamLegacy), "cudaEventRecord");
    release_device();
    wait_for_device();

    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, opened->started, opened->stopped),
          "cudaEventElapsedTime");
    return milliseconds * 1e-3;
  }

 private:
  /// Where work could escape the events, the wall clock stands in. It is less precise, and misses
  /// nothing.
  bool uses_events() const { return timing_ == Timing::events && opened->orders_all_streams; }

  Timing timing_;
  Clock::time_point started_;
  double host_seconds_ = 0;
};

}  // namespace

Device& device(Timing timing) {
  static CudaDevice events(Timing::events);
  static CudaDevice wall_clock(Timing::wall_clock);
  return timing == Timing::events ? events : wall_clock;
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
