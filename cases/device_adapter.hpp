// What an adapter offers to the GPU families, beyond the views of adapter.hpp.
#pragma once

#include <cuda_runtime.h>

#include "cases/adapter.hpp"

namespace tare::cases {

/// An adapter for every GPU family. Each operation queues its work on the stream and need not
/// wait. adapters/core_device.hpp is an example.
///
/// The variant that resets many arrays in one launch also needs `fill_many(views, value, stream)`,
/// for a vector of views.
template <class A>
concept DeviceAdapter =
    ViewAdapter<A> &&
    requires(Index count, cudaStream_t stream, const ViewOf<A, Layout::contiguous, float, 2>& view,
             typename A::template Array<float>& array) {
      // An owning array of rank 1, in device memory. Resizing may discard the contents.
      {
        A::template allocate<float>(count, stream)
      } -> std::same_as<typename A::template Array<float>>;
      A::resize(array, count, stream);
      A::fill(A::view(array), 1.0F, stream);
      A::broadcast(view, view, stream);  // The target, then the source.
    };

}  // namespace tare::cases
