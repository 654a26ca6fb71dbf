// The adapter behind the suite `gpu`.
#pragma once

#include <tare/core/device.hpp>

#include "cases/adapters/core_views.hpp"
#include "cases/device_adapter.hpp"

namespace tare::cases {

/// tare's own array core, on the device.
struct CoreDevice : CoreViews {
  template <class T>
  using Array = core::device::Array<T, 1>;

  template <class T>
  static Array<T> allocate(Index count, cudaStream_t stream) {
    return Array<T>(core::discard, {count}, stream);
  }
  /// An array keeps to the stream on which it was allocated.
  static void resize(auto& array, Index count, cudaStream_t) {
    array.resize(core::discard, {count});
  }
  static auto view(auto& array) { return array.view(); }

  static void fill(const auto& view, const auto& value, cudaStream_t stream) {
    core::device::fill(view, value, stream);
  }
  static void fill_many(const auto& views, const auto& value, cudaStream_t stream) {
    core::device::fill_many(views, value, stream);
  }
  static void broadcast(const auto& target, const auto& source, cudaStream_t stream) {
    core::device::assign(target, source, stream);
  }
};

static_assert(DeviceAdapter<CoreDevice>);

}  // namespace tare::cases
