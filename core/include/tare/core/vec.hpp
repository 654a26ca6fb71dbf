// `Vec`: a few numbers as one element of an array, such as a point of three floats.
#pragma once

#include <cassert>
#include <concepts>

#include "tare/core/config.hpp"

namespace tare::core {

template <class T>
class ByteRef;

/// A small vector with the size and alignment of `T[N]`.
template <class T, std::size_t N>
struct Vec {
  using value_type = T;

  T values[N];

  TARE_INLINE constexpr T& operator[](std::size_t k) {
    assert(k < N && "component out of bounds");
    return values[k];
  }
  TARE_INLINE constexpr const T& operator[](std::size_t k) const {
    assert(k < N && "component out of bounds");
    return values[k];
  }

  /// Takes an element of a reinterpreted view as plain bytes, as a copy of a `Vec` would.
  /// Converting it to a `Vec` first would move it through floating-point registers, whose stores
  /// are slower.
  template <std::same_as<ByteRef<Vec>> Ref>
  TARE_INLINE Vec& operator=(const Ref& element) {
    element.copy_to(*this);
    return *this;
  }

  TARE_INLINE constexpr Vec& operator+=(const Vec& other) {
    for (std::size_t k = 0; k != N; ++k) values[k] += other.values[k];
    return *this;
  }
  TARE_INLINE constexpr Vec& operator-=(const Vec& other) {
    for (std::size_t k = 0; k != N; ++k) values[k] -= other.values[k];
    return *this;
  }
  TARE_INLINE constexpr Vec& operator*=(T factor) {
    for (T& value : values) value *= factor;
    return *this;
  }

  friend TARE_INLINE constexpr Vec operator+(Vec a, const Vec& b) { return a += b; }
  friend TARE_INLINE constexpr Vec operator-(Vec a, const Vec& b) { return a -= b; }
  friend TARE_INLINE constexpr Vec operator*(Vec a, T factor) { return a *= factor; }
  friend TARE_INLINE constexpr Vec operator*(T factor, Vec a) { return a *= factor; }

  friend TARE_INLINE constexpr bool operator==(const Vec& a, const Vec& b) {
    for (std::size_t k = 0; k != N; ++k) {
      if (a.values[k] != b.values[k]) return false;
    }
    return true;
  }
};

template <class T>
inline constexpr bool is_vec = false;

template <class T, std::size_t N>
inline constexpr bool is_vec<Vec<T, N>> = true;

}  // namespace tare::core
