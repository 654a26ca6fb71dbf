// The core's fill of 10^8 elements, with WORK_PERCENT of the work. The GPU bundle compares two
// builds of it, to count how often a slowdown of 5% is caught.
#include "cases/adapters/core_device.hpp"
#include "cases/families/gpu/reset_fixture.hpp"

namespace {

using namespace tare;

struct Planted : cases::gpu::Reset<cases::CoreDevice> {
  explicit Planted(const suite::Point& point)
      : Reset({{{"elements", point.number("elements") * WORK_PERCENT / 100},
                {"value", "non-zero"}}}) {}
};

}  // namespace

void tare::suite::declare(Suite& suite) {
  gpu::family<Planted>(suite, "planted")
      .axis(sizes("elements", {100'000'000}))
      .reference("fill", [](Planted& f) {
        core::device::fill(f.buffer.view(), f.value.triple, gpu::stream());
      });
}
