// The plainest way to assign one strided array to another. It gives the answers that the core's
// kernels are checked against, and is never timed.
#pragma once

#include "kernels/gpu/grid.hpp"

namespace tare::kernels::gpu {

/// Innermost first. The strides are in floats.
struct PlainLoops {
  static constexpr int depth = 7;

  Index counts[depth];
  Index to[depth];
  Index from[depth];
};

template <class T>
__global__ void plain_copy(T* to, const T* from, const PlainLoops loops) {
  Index rest = thread_number();
#ifdef __CUDACC__
#pragma unroll
#endif
  for (int k = 0; k != PlainLoops::depth; ++k) {
    to += rest % loops.counts[k] * loops.to[k];
    from += rest % loops.counts[k] * loops.from[k];
    rest /= loops.counts[k];
  }
  if (rest == 0) *to = *from;
}

}  // namespace tare::kernels::gpu
