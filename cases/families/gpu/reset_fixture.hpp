// The fixture of the GPU resets, apart from their variants so that other suites can use it.
#pragma once

#include "cases/families/gpu/buffer.hpp"
#include "cases/families/reset_job.hpp"

namespace tare::cases::gpu {

/// An array of three-float elements, and the value that every one of them is to get.
template <class A>
struct Reset {
  using Triple = typename A::template Triple<float>;

  explicit Reset(const suite::Point& point) : value(point), buffer(point.number("elements")) {}

  void memset() const { set_bytes(buffer.data, value.byte, bytes()); }

  std::size_t bytes() const { return buffer.bytes(); }
  void reset() { buffer.poison(); }
  suite::Output output() const { return buffer.contents(); }
  suite::Output answer() const { return filled_with(value.triple); }
  static suite::Output filled_with(const Triple& element) {
    return Buffer<A, Triple>::filled_with(element);
  }

  ResetValue<Triple> value;
  Buffer<A, Triple> buffer;
};

}  // namespace tare::cases::gpu
