// `Array` on a CUDA device. basic_array.hpp has its members.
#pragma once

#include "tare/core/basic_array.hpp"
#include "tare/core/device/assign.hpp"

namespace tare::core::device {

/// The core's pool, in the order of one stream, which must outlive the arrays that use it.
class StreamMemory {
 public:
  static constexpr bool on_host = false;

  StreamMemory(cudaStream_t stream = nullptr) : stream_(stream) {}

  template <class T>
  T* allocate(Index count) const {
    return static_cast<T*>(detail::allocate(static_cast<std::size_t>(count) * sizeof(T), stream_));
  }
  void deallocate(void* data) const noexcept { detail::deallocate(data, stream_); }

  template <class T>
  void zero(T* data, Index count) const {
    if (count == 0) return;
    check(cudaMemsetAsync(data, 0, static_cast<std::size_t>(count) * sizeof(T), stream_),
          "cudaMemsetAsync");
  }
  template <class Source, class Target>
  void copy(const Source& source, const Target& target) const {
    device::copy(source, target, stream_);
  }

 private:
  cudaStream_t stream_;
};

/// `Array<float, 2> a({rows, columns}, stream)`. It allocates, resizes and frees on that stream.
template <class T, std::size_t Rank, class Layout = LayoutRight>
using Array = BasicArray<T, Rank, Layout, StreamMemory>;

}  // namespace tare::core::device
