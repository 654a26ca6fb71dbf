// Times the core's pattern fill in many launch shapes, to choose LaunchShape's defaults. It also
// times those defaults on elements and addresses that the gpu suite lacks.
#include <numeric>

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

/// As many bytes as `elements` three-float elements have. They are elements of another size, and
/// start one of those past an aligned address.
template <std::size_t Size>
struct OtherElements {
  struct alignas(Size % 4 == 0 ? 4 : 1) Element {
    unsigned char bytes[Size];
  };

  explicit OtherElements(const suite::Point& point)
      : count(std::max<cases::Index>(point.number("elements") * 12 / Size, 1)) {
    std::iota(value.bytes, value.bytes + Size, 0);
  }

  std::size_t bytes() const { return count * Size; }
  void reset() { buffer.poison(); }
  suite::Output output() const { return suite::gpu::repetition(first, bytes(), Size); }
  suite::Output answer() const { return suite::repetition(&value, Size, Size); }

  cases::Index count;
  Element value{};
  cases::gpu::Buffer<cases::CoreDevice, Element> buffer{count + 1};
  Element* first = buffer.data + 1;
};

template <std::size_t Size>
void declare_other_elements(suite::Suite& suite) {
  using F = OtherElements<Size>;
  suite::gpu::family<F>(suite, "other-elements")
      .axis(suite::sizes("elements", {100'000'000}))
      .axis(suite::numbers("bytes", {Size}))
      .reference("memset", [](F& f) { cases::gpu::set_bytes(f.first, 0, f.bytes()); })
      .answering([](F&) {
        const typename F::Element zero{};
        return suite::repetition(&zero, Size, Size);
      })
      .variant("fill", [](F& f) {
        core::device::fill(core::wrap(f.first, core::Extents{f.count}), f.value,
                           suite::gpu::stream());
      });
}

template <std::size_t... Size>
void declare_elements_of(suite::Suite& suite) {
  (declare_other_elements<Size>(suite), ...);
}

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
  declare_elements_of<3, 12, 63, 64, 252, 1001>(suite);
}
