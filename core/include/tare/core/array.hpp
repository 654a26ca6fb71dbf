#pragma once

#include <algorithm>
#include <cstring>
#include <new>

#include "tare/core/assign.hpp"
#include "tare/core/basic_array.hpp"

namespace tare::core {

/// The free store, aligned to cache lines.
struct HostMemory {
  static constexpr bool on_host = true;

  template <class T>
  static constexpr std::align_val_t alignment{std::max(alignof(T), detail::cache_line)};

  template <class T>
  static T* allocate(Index count) {
    return static_cast<T*>(
        ::operator new(static_cast<std::size_t>(count) * sizeof(T), alignment<T>));
  }
  template <class T>
  static void deallocate(T* data) noexcept {
    ::operator delete(data, alignment<T>);
  }
  template <class T>
  static void zero(T* data, Index count) {
    if (count == 0) return;
    std::memset(static_cast<void*>(data), 0, static_cast<std::size_t>(count) * sizeof(T));
  }
  template <class Source, class Target>
  static void copy(const Source& source, const Target& target) {
    core::copy(source, target);
  }
};

template <class T, std::size_t Rank, class Layout = LayoutRight>
using Array = BasicArray<T, Rank, Layout, HostMemory>;

}  // namespace tare::core
