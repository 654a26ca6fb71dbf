// Device memory for the fixtures of the GPU families.
#pragma once

#include <tare/gpu_suite.hpp>

#include "cases/device_adapter.hpp"
#include "cases/offered.hpp"

namespace tare::cases::gpu {

using suite::gpu::check;
using suite::gpu::launch;
using suite::gpu::stream;

/// Memory from the adapter, or from CUDA for one that has only views.
template <class A, class T>
struct Allocation {
  explicit Allocation(Index count) {
    check(cudaMallocAsync(&block, count * sizeof(T), queue), "cudaMallocAsync");
  }
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation() { cudaFreeAsync(block, queue); }

  T* data() { return static_cast<T*>(block); }

  cudaStream_t queue = stream();
  void* block = nullptr;
};

template <class A, class T>
  requires offered::Allocates<A, T, cudaStream_t>
struct Allocation<A, T> {
  explicit Allocation(Index count) : array(A::template allocate<T>(count, stream())) {}
  T* data() { return A::data(A::view(array)); }

  offered::Array<A, T, cudaStream_t> array;
};

/// Device memory with a guard of so many elements on each side. The usual one keeps its alignment.
template <class A, class T, Index Guard = 256>
struct Buffer {
  static constexpr Index guard = Guard;

  explicit Buffer(Index elements) : count(elements), owner(count + 2 * guard) {}

  std::size_t bytes() const { return count * sizeof(T); }
  auto view() const { return offered::wrap_contiguous<A>(data, count); }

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
  Allocation<A, T> owner;
  T* data = owner.data() + guard;
};

inline void set_bytes(void* data, int byte, std::size_t bytes) {
  check(cudaMemsetAsync(data, byte, bytes, stream()), "cudaMemsetAsync");
}

inline void copy_bytes(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "cudaMemcpyAsync");
}

}  // namespace tare::cases::gpu
