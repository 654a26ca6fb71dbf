// Host memory for fixtures. A reference and its variants work on the very same bytes, since where
// data lies changes its speed as much as an abstraction does.
#pragma once

#include <algorithm>
#include <cstring>
#include <new>
#include <random>
#include <span>
#include <tare/suite.hpp>
#include <vector>

#include "cases/offered.hpp"

namespace tare::cases {

template <class T>
struct PageAligned {
  using value_type = T;
  static constexpr std::align_val_t page{4096};

  T* allocate(std::size_t count) { return static_cast<T*>(operator new(count * sizeof(T), page)); }
  void deallocate(T* block, std::size_t) { operator delete(block, page); }
  bool operator==(const PageAligned&) const = default;
};

template <class T>
using Storage = std::vector<T, PageAligned<T>>;

template <class Container>
void poison(Container& container) {
  std::memset(static_cast<void*>(container.data()), suite::poison_byte,
              container.size() * sizeof(*container.data()));
}

/// Not a template, and so compiled once for all fixtures.
TARE_UNTIMED inline suite::Output output_of(const char* name, std::span<const std::byte> bytes) {
  return suite::Output().elements(name, bytes);
}

template <class Container>
suite::Output output_of(const char* name, const Container& container) {
  return output_of(name, std::span<const std::byte>(std::as_bytes(std::span(container))));
}

/// Small whole numbers, whose sums are exact, in an order that repeats only after a prime length.
template <class Container>
__attribute__((noinline)) void scramble(Container& container) {
  std::minstd_rand random(1);
  const std::size_t period = std::min<std::size_t>(container.size(), 4099);
  for (std::size_t i = 0; i != period; ++i) container[i] = 1 + static_cast<int>(random() % 15);
  for (std::size_t i = period; i < container.size(); i += period) {
    std::copy_n(container.begin(), std::min(period, container.size() - i), &container[i]);
  }
}

}  // namespace tare::cases
