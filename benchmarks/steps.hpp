// Work whose time is in proportion to its steps, of one to two nanoseconds each, wherever its code
// lies. The hard cases are made of it, so that their true cost is known.
#pragma once

#include <cstdint>

namespace tare::hard {

__attribute__((noinline)) inline long take_steps(long count) {
  std::uint64_t value = 7;
  for (long k = count; k != 0; --k) {
    value = value * value + 3;
    asm volatile("" : "+r"(value));
  }
  return 1;
}

/// Stands for a CPU on which a job is a fifth slower at half of all addresses.
inline long take_steps_at(const void* address, bool slow_if_odd) {
  const bool odd = reinterpret_cast<std::uintptr_t>(address) / 64 % 2 == 1;
  return take_steps(odd == slow_if_odd ? 1200 : 1000);
}

/// The same, at the address of some code in a shared library.
long take_steps_in_library(bool slow_if_odd);

}  // namespace tare::hard
