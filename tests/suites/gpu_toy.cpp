// A user's GPU families with faults, over the simulated runtime.
#include <tare/gpu_suite.hpp>
#include <thread>

namespace {

using namespace tare::suite;

struct Bytes {
  static constexpr std::size_t size = 64;

  Bytes() {
    gpu::check(cudaMalloc(&data, size), "cudaMalloc");
    gpu::check(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), "cudaStreamCreate");
  }

  void clear(cudaStream_t stream = gpu::stream(), std::size_t count = size) const {
    gpu::check(cudaMemsetAsync(data, 0, count, stream), "cudaMemsetAsync");
  }
  void clear_slowly(cudaStream_t stream) const {
    simulated::enqueue(stream, [] { std::this_thread::sleep_for(std::chrono::milliseconds(2)); });
    clear(stream);
  }

  void reset() const { gpu::poison(data, size); }
  Output output() const { return Output().digest("bytes", gpu::digest(data, size)); }
  static std::size_t bytes() { return size; }

  void* data = nullptr;
  cudaStream_t other = nullptr;
};

void allocate_and_clear(const Bytes& f) {
  void* block = nullptr;
  gpu::check(cudaMallocAsync(&block, 100, gpu::stream()), "cudaMallocAsync");
  gpu::check(cudaFreeAsync(block, gpu::stream()), "cudaFreeAsync");
  f.clear();
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  gpu::family<Bytes>(suite, "clear")
      .reference("memset", [](Bytes& f) { f.clear(); })
      .variant("own-stream", [](Bytes& f) { f.clear_slowly(gpu::stream()); })
      .variant("default-stream", [](Bytes& f) { f.clear_slowly(nullptr); })
      .variant("other-stream", [](Bytes& f) { f.clear_slowly(f.other); })
      .variant("racing",
               [](Bytes& f) {
                 // This would overtake a poisoning that is still queued.
                 f.clear(f.other);
                 gpu::check(cudaStreamSynchronize(f.other), "cudaStreamSynchronize");
               })
      .variant("allocating", [](Bytes& f) { allocate_and_clear(f); })
      .variant("short", [](Bytes& f) { f.clear(gpu::stream(), Bytes::size - 1); })
      .variant("sticky", [](Bytes&) { simulated::sticky_error = cudaErrorIllegalAddress; })
      .variant("after-sticky", [](Bytes& f) { f.clear(); });
  suite.family<Bytes>("undeclared").reference("memset", [](Bytes& f) { f.clear(); });
}
