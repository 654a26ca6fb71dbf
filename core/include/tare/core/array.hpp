// `Array`: an array that owns its elements in the host's memory. basic_array.hpp has its members.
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

  /// Aligns by hand, with the block's own address stored in front. Before version 2.38, glibc's
  /// aligned allocation cannot reuse a freed block of the same size, and faults in fresh pages.
  template <class T>
  static T* allocate(Index count) {
    constexpr std::size_t alignment = std::max(alignof(T), detail::cache_line);
    auto* const block = static_cast<std::byte*>(
        ::operator new(static_cast<std::size_t>(count) * sizeof(T) + alignment));
    std::byte* const data = block + alignment - reinterpret_cast<std::uintptr_t>(block) % alignment;
    std::memcpy(data - sizeof block, &block, sizeof block);
    return reinterpret_cast<T*>(data);
  }
  static void deallocate(void* data) noexcept {
    void* block = nullptr;
    std::memcpy(&block, static_cast<std::byte*>(data) - sizeof block, sizeof block);
    ::operator delete(block);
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
