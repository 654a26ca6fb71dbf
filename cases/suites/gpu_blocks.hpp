// The core's fills of contiguous memory in awkward pieces: elements of odd sizes, and many arrays.
// Each is held against one memset of as many bytes.
#pragma once

#include <numeric>
#include <vector>

#include "cases/adapters/core_device.hpp"
#include "cases/families/gpu/reset_fixture.hpp"

namespace tare::cases::gpu {

/// As many bytes as `elements` three-float elements have, in elements of `Size` bytes. They start
/// after a guard of three elements, and so at an address that is not aligned.
template <std::size_t Size>
struct OddElements {
  struct Element {
    unsigned char bytes[Size];
  };
  using Elements = Buffer<CoreDevice, Element, 3>;

  explicit OddElements(const suite::Point& point)
      : buffer(std::max<Index>(point.number("elements") * 12 / Index{Size}, 1)) {
    std::iota(value.bytes, value.bytes + Size, 0);
    std::fill_n(of_memset.bytes, Size, non_zero_byte);
  }

  std::size_t bytes() const { return buffer.bytes(); }
  void reset() { buffer.poison(); }
  suite::Output output() const { return buffer.contents(); }
  suite::Output answer() const { return Elements::filled_with(value); }

  Elements buffer;
  Element value{};
  Element of_memset{};
};

template <std::size_t Size>
void declare_odd_elements(suite::Suite& suite) {
  using F = OddElements<Size>;
  suite::gpu::family<F>(suite, "reset/gpu-odd-elements")
      .axis(suite::sizes("elements", {100'000'000}))
      .axis(suite::numbers("bytes", {Size}))
      .reference("memset", [](F& f) { set_bytes(f.buffer.data, non_zero_byte, f.bytes()); })
      .answering([](F& f) { return F::Elements::filled_with(f.of_memset); })
      .starred("fill", [](F& f) { core::device::fill(f.buffer.view(), f.value, stream()); });
}

/// A buffer that is cut into 32 arrays of unequal lengths.
struct ManyArrays : Reset<CoreDevice> {
  explicit ManyArrays(const suite::Point& point) : Reset(point) {
    constexpr Index arrays = 32;
    const auto start = [&](Index k) {
      return buffer.count * k * (k + arrays) / (2 * arrays * arrays);
    };
    for (Index k = 0; k != arrays; ++k)
      views.push_back(core::slice(buffer.view(), core::Range{start(k), start(k + 1)}));
  }

  std::vector<core::View<Triple, 1>> views;
};

inline void declare_blocks(suite::Suite& suite) {
  declare_odd_elements<33>(suite);
  declare_odd_elements<63>(suite);
  declare_odd_elements<255>(suite);
  using F = ManyArrays;
  suite::gpu::family<F>(suite, "reset/gpu-32-arrays")
      .axis(suite::sizes("elements", {100'000'000}))
      .axis(suite::words("value", {"non-zero"}))
      .reference("memset", [](F& f) { f.memset(); })
      .answering([](F& f) { return F::filled_with(f.value.of_memset()); })
      .starred("one-launch",
               [](F& f) { core::device::fill_many(f.views, f.value.triple, stream()); });
}

}  // namespace tare::cases::gpu
