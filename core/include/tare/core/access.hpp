#pragma once

#include <cassert>
#include <cstring>
#include <type_traits>

#include "tare/core/vec.hpp"

namespace tare::core {
namespace detail {

template <class T>
using ByteOf = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;

// Vectors move by component, which compiles to what a loop over scalars would. Without the
// promise of alignment, nvcc moves single bytes.
template <class T>
TARE_INLINE T load(const std::byte* from) {
  T value;
  if constexpr (is_vec<T>) {
    using Scalar = typename T::value_type;
    for (std::size_t k = 0; k != sizeof(T) / sizeof(Scalar); ++k) {
      value[k] = load<Scalar>(from + k * sizeof(Scalar));
    }
  } else {
    memcpy(&value, __builtin_assume_aligned(from, alignof(T)), sizeof(T));
  }
  return value;
}

template <class T>
TARE_INLINE void store(std::byte* to, const T& value) {
  if constexpr (is_vec<T>) {
    using Scalar = typename T::value_type;
    for (std::size_t k = 0; k != sizeof(T) / sizeof(Scalar); ++k) {
      store(to + k * sizeof(Scalar), value[k]);
    }
  } else {
    memcpy(__builtin_assume_aligned(to, alignof(T)), &value, sizeof(T));
  }
}

}  // namespace detail

/// Stands for a `T&` where the memory holds objects of another type.
template <class T>
class ByteRef {
 public:
  TARE_INLINE explicit ByteRef(std::byte* bytes) : bytes_(bytes) {}
  ByteRef(const ByteRef&) = default;

  TARE_INLINE operator T() const { return detail::load<T>(bytes_); }

  TARE_INLINE ByteRef& operator=(const T& value) {
    detail::store(bytes_, value);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): assigns the element, like a reference
  TARE_INLINE ByteRef& operator=(const ByteRef& other) { return *this = T(other); }

  TARE_INLINE ByteRef& operator+=(const T& other) { return *this = T(*this) + other; }
  TARE_INLINE ByteRef& operator-=(const T& other) { return *this = T(*this) - other; }
  template <class Factor>
  TARE_INLINE ByteRef& operator*=(const Factor& factor) {
    return *this = T(*this) * factor;
  }

  TARE_INLINE auto operator[](std::size_t k) const
    requires is_vec<T>
  {
    using Scalar = typename T::value_type;
    assert(k < sizeof(T) / sizeof(Scalar) && "component out of bounds");
    return ByteRef<Scalar>(bytes_ + k * sizeof(Scalar));
  }

 private:
  std::byte* bytes_;
};

/// Accessor for memory that holds objects of the view's element type.
struct DirectAccess {
  template <class T>
  using Handle = T*;

  template <class T>
  TARE_INLINE static constexpr T* offset(T* handle, Index elements) {
    return handle + elements;
  }
  template <class T>
  TARE_INLINE static constexpr T& access(T* handle) {
    return *handle;
  }
};

/// Accessor for reinterpreted memory. It copies bytes in and out, so no aliasing rule is broken.
struct ByteAccess {
  template <class T>
  using Handle = detail::ByteOf<T>*;

  template <class T>
  TARE_INLINE static Handle<T> offset(Handle<T> handle, Index elements) {
    return handle + elements * static_cast<Index>(sizeof(T));
  }
  template <class T>
  TARE_INLINE static auto access(Handle<T> handle) {
    if constexpr (std::is_const_v<T>) {
      return detail::load<std::remove_const_t<T>>(handle);
    } else {
      return ByteRef<T>(handle);
    }
  }
};

}  // namespace tare::core
