#pragma once

#include <cuda_runtime.h>

#include <algorithm>

namespace thrust {

template <class T>
void fill(cudaStream_t stream, T* first, T* last, const T& value) {
  simulated::enqueue(stream, [=] { std::fill(first, last, value); });
}

}  // namespace thrust
