// How a view reads and writes one element: directly, or as bytes where the memory is reinterpreted
// as another type. A `View` takes one of these as its `Access`.
#pragma once

#include <cassert>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tare/core/vec.hpp"

namespace tare::core {
namespace detail {

template <class T>
using ByteOf = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;

/// Without this promise nvcc moves single bytes; with it, GCC no longer vectorises.
template <class T, class Byte>
TARE_INLINE Byte* aligned(Byte* bytes) {
#ifdef __CUDA_ARCH__
  return static_cast<Byte*>(__builtin_assume_aligned(bytes, alignof(T)));
#else
  return bytes;
#endif
}

/// A memmove of a few bytes that stays in registers, where GCC's own goes through the stack. It is
/// for the host alone, since device code may hold no vector type.
template <std::size_t Size>
__attribute__((always_inline)) inline void move_bytes(std::byte* to, const std::byte* from) {
  if constexpr (Size > 64) {
    memmove(to, from, Size);
  } else if constexpr (Size != 0) {
    constexpr std::size_t width = Size >= 16 ? 16 : Size >= 8 ? 8 : Size >= 4 ? 4 : 1;
    using Sixteen = char __attribute__((vector_size(16)));
    std::conditional_t<width == 16, Sixteen, std::byte[width]> piece;
    memcpy(&piece, from, width);
    move_bytes<Size - width>(to + width, from + width);
    memcpy(to, &piece, width);
  }
}

template <class T>
struct Transfer {
  TARE_INLINE static T load(const std::byte* from) {
    T value;
    memcpy(&value, aligned<T>(from), sizeof(T));
    return value;
  }
  TARE_INLINE static void store(std::byte* to, const T& value) {
    memcpy(aligned<T>(to), &value, sizeof(T));
  }
};

// Vectors move by component, which compiles to what a loop over scalars would.
template <class T, std::size_t N>
struct Transfer<Vec<T, N>> {
  TARE_INLINE static Vec<T, N> load(const std::byte* from) {
    return load(from, std::make_index_sequence<N>{});
  }
  TARE_INLINE static void store(std::byte* to, const Vec<T, N>& value) {
    store(to, value, std::make_index_sequence<N>{});
  }

  template <std::size_t... K>
  TARE_INLINE static Vec<T, N> load(const std::byte* from, std::index_sequence<K...>) {
    return {{Transfer<T>::load(from + K * sizeof(T))...}};
  }
  template <std::size_t... K>
  TARE_INLINE static void store(std::byte* to, const Vec<T, N>& value, std::index_sequence<K...>) {
    (Transfer<T>::store(to + K * sizeof(T), value.values[K]), ...);
  }
};

}  // namespace detail

/// Stands for a `T&` where the memory holds objects of another type.
template <class T>
class ByteRef {
 public:
  TARE_INLINE explicit ByteRef(std::byte* bytes) : bytes_(bytes) {}
  ByteRef(const ByteRef&) = default;

  TARE_INLINE operator T() const { return load(); }

  /// `target` may be the very memory that this refers to.
  TARE_INLINE void copy_to(T& target) const {
#ifdef __CUDA_ARCH__
    target = load();
#else
    detail::move_bytes<sizeof(T)>(reinterpret_cast<std::byte*>(&target), bytes_);
#endif
  }

  TARE_INLINE ByteRef& operator=(const T& value) {
    detail::Transfer<T>::store(bytes_, value);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): assigns the element, like a reference
  TARE_INLINE ByteRef& operator=(const ByteRef& other) { return *this = other.load(); }

  TARE_INLINE ByteRef& operator+=(const T& other) { return *this = load() + other; }
  TARE_INLINE ByteRef& operator-=(const T& other) { return *this = load() - other; }
  template <class Factor>
  TARE_INLINE ByteRef& operator*=(const Factor& factor) {
    return *this = load() * factor;
  }

  TARE_INLINE auto operator[](std::size_t k) const
    requires is_vec<T>
  {
    using Scalar = typename T::value_type;
    assert(k < sizeof(T) / sizeof(Scalar) && "component out of bounds");
    return ByteRef<Scalar>(bytes_ + k * sizeof(Scalar));
  }

 private:
  // Not `T(*this)`, which nvcc 12.0 takes for the initialisation of an aggregate's first member.
  TARE_INLINE T load() const { return detail::Transfer<T>::load(bytes_); }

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
      return detail::Transfer<std::remove_const_t<T>>::load(handle);
    } else {
      return ByteRef<T>(handle);
    }
  }
};

}  // namespace tare::core
