#pragma once

#include <tare/gpu_suite.hpp>

#include "cases/device_adapter.hpp"

namespace tare::cases::gpu {

using suite::gpu::check;
using suite::gpu::launch;
using suite::gpu::stream;

/// Device memory from the adapter, with guards on both sides that keep its alignment.
template <class A, class T>
struct Buffer {
  static constexpr Index guard = 256;

  explicit Buffer(Index elements)
      : count(elements), owner(A::template allocate<T>(count + 2 * guard, stream())) {}

  std::size_t bytes() const { return count * sizeof(T); }
  auto view() const { return wrap_contiguous<A>(data, count); }

  void poison() { suite::gpu::poison(data - guard, bytes() + 2 * guard * sizeof(T)); }

  /// Covers the guards too.
  suite::Output digest() const {
    return suite::Output().digest(
        "array", suite::gpu::digest(data - guard, bytes() + 2 * guard * sizeof(T)));
  }

  /// Equal to `filled_with` of the element that the buffer holds, if the guards are whole.
  suite::Output contents() const {
    const unsigned char byte = suite::poison_byte;
    const suite::Output whole = suite::repetition(&byte, 1, 1);
    const auto broken = [&](const T* first) {
      return suite::gpu::repetition(first, guard * sizeof(T), 1).identical(whole) ? 0 : 1;
    };
    return suite::gpu::repetition(data, bytes(), sizeof(T))
        .number("guards overwritten", broken(data - guard) + broken(data + count));
  }

  static suite::Output filled_with(const T& element) {
    return suite::repetition(&element, sizeof element, sizeof element)
        .number("guards overwritten", 0);
  }

  Index count;
  typename A::template Array<T> owner;
  T* data = A::data(A::view(owner)) + guard;
};

inline void set_bytes(void* data, int byte, std::size_t bytes) {
  check(cudaMemsetAsync(data, byte, bytes, stream()), "cudaMemsetAsync");
}

inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "cudaMemcpyAsync");
}

}  // namespace tare::cases::gpu
