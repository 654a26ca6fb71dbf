// Keeps the compiler from optimising the timed work away. benchmark::DoNotOptimize offers GCC
// several constraints at once, and GCC 12 then drops stores to a mutable scalar. These barriers
// have one plain constraint each.
#pragma once

namespace tare::suite {

/// The compiler must compute `value`, and assume that all memory is then read and changed.
template <class T>
__attribute__((always_inline)) inline void keep(const T& value) {
  asm volatile("" : : "r"(&value) : "memory");
}

/// The same value, which the compiler can no longer fold into the code that uses it.
template <class T>
__attribute__((always_inline)) inline T opaque(T value) {
  asm volatile("" : : "r"(&value) : "memory");
  return value;
}

}  // namespace tare::suite
