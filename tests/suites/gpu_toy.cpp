// A user's GPU families with faults, over the simulated runtime.
#include <chrono>
#include <cstdlib>
#include <tare/gpu_suite.hpp>

void allocate_in_library();

namespace {

using namespace tare::suite;

long variable(const char* name, long fallback) {
  return std::getenv(name) == nullptr ? fallback : std::stol(std::getenv(name));
}

void spin(long microseconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
  while (std::chrono::steady_clock::now() < end) {
  }
}

struct Bytes {
  static constexpr std::size_t size = 64;

  Bytes() {
    gpu::check(cudaMalloc(&data, size), "cudaMalloc");
    gpu::check(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), "cudaStreamCreate");
    gpu::check(cudaStreamCreate(&blocking), "cudaStreamCreate");
  }

  void clear(cudaStream_t stream = gpu::stream(), std::size_t count = size) const {
    gpu::check(cudaMemsetAsync(data, 0, count, stream), "cudaMemsetAsync");
  }
  void clear_slowly(cudaStream_t stream, long microseconds = 2000) const {
    simulated::enqueue(stream, [=] { spin(microseconds); });
    clear(stream);
  }

  void reset() const { gpu::poison(data, size); }
  Output output() const { return Output().digest("bytes", gpu::digest(data, size)); }
  static std::size_t bytes() { return size; }

  void* data = nullptr;
  cudaStream_t other = nullptr;
  cudaStream_t blocking = nullptr;
};

/// Points 1 to 6 are skipped, and so is the variant at the others.
struct Skipping : Bytes {
  explicit Skipping(const Point& point) {
    if (point.number("n") <= 6) throw Skip("not this point");
  }
};

/// The card has room for one such block. At point 1 the fixture wants two, and leaks the first.
struct Leaking : Bytes {
  explicit Leaking(const Point& point) {
    static bool leaked = false;
    const bool fits = !leaked && point.number("n") != 1;
    leaked = !fits;
    void* block = nullptr;
    if (!fits) gpu::check(cudaMalloc(&block, std::size_t{1} << 40), "cudaMalloc");
  }
};

/// Two builds differ by their variables.
void work(const Bytes& f) {
  if (variable("GPU_TOY_SKIPS", 0) != 0) throw Skip("not in this build");
  if (variable("GPU_TOY_LOCKED_OUT", 0) != 0) gpu::check(cudaErrorDevicesUnavailable, "a call");
  if (variable("GPU_TOY_CRASHES", 0) != 0) std::abort();
  spin(variable("GPU_TOY_WRAPPER", 0));
  f.clear_slowly(gpu::stream(), variable("GPU_TOY_WORK", 200));
}

/// Takes 100 us, or 5 ms while the card is throttled. It throttles the card for GPU_TOY_HOT
/// milliseconds, unless that has just happened.
void heat(const Bytes& f) {
  using std::chrono::milliseconds;
  static int calls = 0;
  const auto now = std::chrono::steady_clock::now();
  if (++calls > 1 && now > simulated::throttled_until + milliseconds(200))
    simulated::throttled_until = now + milliseconds(variable("GPU_TOY_HOT", 0));
  f.clear_slowly(gpu::stream(), now < simulated::throttled_until ? 5000 : 100);
}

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
      .variant("library",
               [](Bytes& f) {
                 allocate_in_library();
                 f.clear();
               })
      .variant("short", [](Bytes& f) { f.clear(gpu::stream(), Bytes::size - 1); })
      .variant("sticky", [](Bytes&) { simulated::sticky_error = cudaErrorIllegalAddress; })
      .variant("after-sticky", [](Bytes& f) { f.clear(); });
  gpu::family<Bytes>(suite, "brief")
      .reference("memset", [](Bytes& f) { f.clear(); })
      .variant("blocking", [](Bytes& f) { f.clear_slowly(f.blocking, 30); })
      .variant("non-blocking", [](Bytes& f) { f.clear_slowly(f.other, 30); })
      .variant("copies-back",
               [](Bytes& f) {
                 f.clear_slowly(gpu::stream(), 30);
                 char first = 0;
                 gpu::check(cudaMemcpy(&first, f.data, 1, cudaMemcpyDeviceToHost), "cudaMemcpy");
               })
      .variant("waits-for-its-own",
               [](Bytes& f) {
                 f.clear_slowly(f.other, 30);
                 gpu::check(cudaStreamSynchronize(f.other), "cudaStreamSynchronize");
               })
      .variant("polls",
               [](Bytes& f) {
                 f.clear_slowly(f.other, 30);
                 while (cudaStreamQuery(f.other) == cudaErrorNotReady) {
                 }
               })
      .variant("waits-unseen", [](Bytes& f) {
        f.clear_slowly(gpu::stream(), 30);
        simulated::finish(gpu::stream());
      });
  gpu::family<Bytes>(suite, "work")
      .reference("steady", [](Bytes& f) { f.clear_slowly(gpu::stream(), 200); })
      .variant("changing", [](Bytes& f) { work(f); });
  gpu::family<Bytes>(suite, "hot").reference("work", [](Bytes& f) { heat(f); });
  gpu::family<Skipping>(suite, "skipping")
      .axis(numbers("n", {1, 2, 3, 4, 5, 6, 7, 8, 9}))
      .reference("memset", [](Skipping& f) { f.clear(); })
      .variant("never", [](Skipping&) { throw Skip("not this variant"); });
  gpu::family<Leaking>(suite, "leaking")
      .axis(numbers("n", {1, 2, 3, 4, 5, 6, 7, 8}))
      .reference("memset", [](Leaking& f) { f.clear(); });
  suite.family<Bytes>("undeclared").reference("memset", [](Bytes& f) { f.clear(); });
}
