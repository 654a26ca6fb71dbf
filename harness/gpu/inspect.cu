// Prepares and examines device memory for the output checks. None of this is timed.
#include <algorithm>
#include <vector>

#include "tare/gpu_suite.hpp"

namespace tare::suite::gpu {
namespace {

using Count = unsigned long long;

constexpr unsigned threads = 256;

std::int64_t blocks_for(std::size_t items) {
  return static_cast<std::int64_t>(std::min<std::size_t>(items / threads / 64 + 1, 4096));
}

__device__ Count first_item() { return Count{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ Count item_stride() { return Count{gridDim.x} * blockDim.x; }

/// Spreads every bit of `x` over the result, by two rounds of multiplying and folding.
__device__ Count mix(Count x) {
  constexpr Count golden_ratio = 0x9e3779b97f4a7c15ULL;
  x *= golden_ratio;
  x = (x ^ (x >> 32)) * golden_ratio;
  return x ^ (x >> 29);
}

__global__ void write_scrambled(float* data, Count count) {
  for (Count i = first_item(); i < count; i += item_stride()) {
    data[i] = static_cast<float>(1 + mix(i) % 1021);
  }
}

__global__ void add_digest(Count* total, const unsigned char* data, Count bytes) {
  Count sum = 0;
  for (Count i = first_item(); i < bytes; i += item_stride()) sum += mix(i << 8 | data[i]);
  atomicAdd(total, sum);
}

__global__ void add_breaks(Count* total, const unsigned char* data, Count bytes, Count period) {
  Count sum = 0;
  for (Count i = first_item() + period; i < bytes; i += item_stride()) {
    sum += data[i] != data[i - period] ? 1 : 0;
  }
  if (sum != 0) atomicAdd(total, sum);
}

void transfer(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  check(cudaMemcpyAsync(to, from, bytes, kind, stream()), "cudaMemcpyAsync");
  check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
}

template <class Kernel, class... More>
Count reduce(Kernel kernel, const void* data, std::size_t bytes, More... more) {
  static Count* const total = [] {
    void* block = nullptr;
    check(cudaMalloc(&block, sizeof(Count)), "cudaMalloc");
    return static_cast<Count*>(block);
  }();
  Count result = 0;
  upload(total, &result, sizeof result);
  launch(kernel, blocks_for(bytes), threads, total, static_cast<const unsigned char*>(data),
         Count{bytes}, more...);
  transfer(&result, total, sizeof result, cudaMemcpyDeviceToHost);
  return result;
}

}  // namespace

void poison(void* data, std::size_t bytes) {
  check(cudaMemsetAsync(data, poison_byte, bytes, stream()), "cudaMemsetAsync");
}

void scramble(float* data, std::size_t count) {
  launch(write_scrambled, blocks_for(count), threads, data, Count{count});
}

std::uint64_t digest(const void* data, std::size_t bytes) {
  return reduce(add_digest, data, bytes);
}

Output repetition(const void* data, std::size_t bytes, std::size_t element) {
  std::vector<std::byte> first(element);
  transfer(first.data(), data, element, cudaMemcpyDeviceToHost);
  return repetition_of(first.data(), element, reduce(add_breaks, data, bytes, Count{element}) != 0);
}

void upload(void* data, const void* host, std::size_t bytes) {
  transfer(data, host, bytes, cudaMemcpyHostToDevice);
}

}  // namespace tare::suite::gpu
