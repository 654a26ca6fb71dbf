// Slowdowns that the GPU bundle must catch. It compares two builds, with a WORK_PERCENT of 100 and
// of more.
#include <chrono>

#include "cases/adapters/core_device.hpp"
#include "cases/families/gpu/reset_fixture.hpp"

namespace {

using namespace tare;

/// The core's fill, with WORK_PERCENT of the work.
struct Planted : cases::gpu::Reset<cases::CoreDevice> {
  explicit Planted(const suite::Point& point)
      : Reset({{{"elements", point.number("elements") * WORK_PERCENT / 100},
                {"value", "non-zero"}}}) {}
};

/// Takes about 30 us.
__global__ void set_slowly(int* flag) {
  for (const long long started = clock64(); clock64() - started < 60'000;) {
  }
  *flag = 1;
}

/// Work that two events on one stream would not see.
struct Hidden {
  Hidden() {
    suite::gpu::check(cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking), "cudaStreamCreate");
  }

  void run_on(cudaStream_t stream) const {
    core::device::detail::launch(set_slowly, 1, 1, stream, flag.data);
  }
  void reset() { flag.poison(); }
  suite::Output output() const { return flag.contents(); }

  cases::gpu::Buffer<cases::CoreDevice, int> flag{1};
  cudaStream_t other = nullptr;
};

void keep_host_busy(std::chrono::microseconds span) {
  using Clock = std::chrono::steady_clock;
  for (const auto end = Clock::now() + span; Clock::now() < end;) {
  }
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  gpu::family<Planted>(suite, "planted")
      .axis(sizes("elements", {100'000'000}))
      .reference("fill", [](Planted& f) {
        core::device::fill(f.buffer.view(), f.value.triple, gpu::stream());
      });
  // In the slower build, the wrapper takes 500 us on the host, and the other stream has twice the
  // work.
  constexpr bool slower = WORK_PERCENT > 100;
  gpu::family<Hidden>(suite, "hidden")
      .reference("own-stream", [](Hidden& f) { f.run_on(gpu::stream()); })
      .variant("wrapper",
               [](Hidden& f) {
                 if (slower) keep_host_busy(std::chrono::microseconds(500));
                 f.run_on(gpu::stream());
               })
      .variant("non-blocking-stream", [](Hidden& f) {
        if (slower) f.run_on(f.other);
        f.run_on(f.other);
      });
}
