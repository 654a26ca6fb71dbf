// What every header of the core builds on: the index type, the macros for inlining and for CUDA,
// and the error for a shape that does not fit.
#pragma once

#include <cstddef>
#include <stdexcept>

#ifdef __CUDACC__
#define TARE_HOST_DEVICE __host__ __device__
#else
#define TARE_HOST_DEVICE
#endif

// Index arithmetic is free only once it is inlined, so that is not left to a size heuristic.
#define TARE_INLINE TARE_HOST_DEVICE inline __attribute__((always_inline))

namespace tare::core {

/// Extents, indices and strides. Signed, because a slice may run backwards.
using Index = std::ptrdiff_t;

inline constexpr std::size_t max_rank = 8;

/// A shape or layout does not fit an operation. Checked in every build, unlike bounds.
class ShapeError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

namespace detail {

[[noreturn]] TARE_HOST_DEVICE inline __attribute__((cold)) void refuse(
    [[maybe_unused]] const char* reason) {
#ifdef __CUDA_ARCH__
  __trap();
  __builtin_unreachable();
#else
  throw ShapeError(reason);
#endif
}

/// Throws ShapeError on the host and traps in a kernel.
TARE_INLINE constexpr void require(bool condition, const char* reason) {
  if (!condition) refuse(reason);
}

}  // namespace detail
}  // namespace tare::core
