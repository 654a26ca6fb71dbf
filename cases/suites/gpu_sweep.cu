// Times the core's pattern fill in many launch shapes, to choose LaunchShape's defaults.
#include "cases/adapters/core_device.hpp"
#include "cases/families/gpu/reset_fixture.hpp"

namespace {

using namespace tare;

struct Shaped : cases::gpu::Reset<cases::CoreDevice> {
  explicit Shaped(const suite::Point& point)
      : Reset(point),
        shape{static_cast<unsigned>(point.number("threads")),
              static_cast<unsigned>(point.number("vectors"))} {}

  core::device::LaunchShape shape;
};

}  // namespace

void tare::suite::declare(Suite& suite) {
  gpu::family<Shaped>(suite, "sweep/fill")
      .axis(sizes("elements", {100'000'000}))
      .axis(words("value", {"non-zero"}))
      .axis(sizes("threads", {128, 256, 512, 1024}, {}, 1024))
      .axis(sizes("vectors", {1, 2, 4, 8, 16, 64, 256}, {}, 1 << 20))
      .reference("memset", [](Shaped& f) { f.memset(); })
      .answering([](Shaped& f) { return Shaped::filled_with(f.value.of_memset()); })
      .starred("fill", [](Shaped& f) {
        core::device::fill(f.buffer.view(), f.value.triple, gpu::stream(), f.shape);
      });
}
