// The types and macros that the timed kernels share with adapters and families.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

// Each timed kernel is a function of its own, so that it starts on a 64-byte line and is compiled
// without knowledge of its arguments, whatever calls it.
#if __has_attribute(noipa)
#define TARE_KERNEL __attribute__((noipa))  // With noinline, GCC still specialises a copy.
#else
#define TARE_KERNEL __attribute__((noinline))
#endif
#define TARE_INLINED __attribute__((always_inline))  // For lambdas.
#define TARE_FLATTEN inline __attribute__((always_inline))

// For an adapter's functions that CUDA kernels call too.
#ifdef __CUDACC__
#define TARE_ANYWHERE __host__ __device__
#else
#define TARE_ANYWHERE
#endif

// The vocabulary that kernels share with adapters. It belongs to no array library.
namespace tare::kernels {

using Index = std::ptrdiff_t;

template <std::size_t Rank>
using Shape = std::array<Index, Rank>;

/// `contiguous` is row-major.
enum class Layout { contiguous, column_major, strided };

/// The type of an adapter's views.
template <class A, Layout L, class T, std::size_t Rank>
using ViewOf = decltype(A::template wrap<L>(std::declval<T*>(), Shape<Rank>{}, Shape<Rank>{}));

/// Slice specifiers, beside a plain Index.
struct All {};
struct Between {
  Index first;
  Index last;
};

/// The dimension at `position`, counted from the slowest.
template <Layout L, std::size_t Rank>
constexpr std::size_t dimension(std::size_t position) {
  return L == Layout::column_major ? Rank - 1 - position : position;
}

/// The strides of an array without gaps.
template <Layout L, std::size_t Rank>
constexpr Shape<Rank> packed_strides(const Shape<Rank>& extents) {
  Shape<Rank> strides{};
  Index step = 1;
  for (std::size_t position = Rank; position-- != 0;) {
    strides[dimension<L, Rank>(position)] = step;
    step *= extents[dimension<L, Rank>(position)];
  }
  return strides;
}

/// An array as a reference loop sees it. The strides are in elements.
template <std::size_t Rank>
struct RawArray {
  float* data;
  Shape<Rank> extents;
  Shape<Rank> strides;
};

}  // namespace tare::kernels
