// What the CPU's and the GPU's resets and resizes have in common.
#pragma once

#include <cstring>
#include <tare/suite.hpp>

#include "cases/offered.hpp"

namespace tare::cases {

inline constexpr int non_zero_byte = 0x3f;

/// What a reset writes. For a non-zero value, memset writes a non-zero byte, since zeroing can be
/// faster, and a fill of the scalars writes one number.
template <class Triple>
struct ResetValue {
  explicit ResetValue(const suite::Point& point)
      : zero(point.word("value") == "zero"),
        byte(zero ? 0 : non_zero_byte),
        triple(zero ? Triple{0, 0, 0} : Triple{1.5F, -2.25F, 3.125F}),
        scalar(triple[0]) {}

  Triple of_memset() const {
    Triple element;
    std::memset(static_cast<void*>(&element), byte, sizeof element);
    return element;
  }
  Triple of_scalar() const { return {scalar, scalar, scalar}; }

  bool zero;
  int byte;
  Triple triple;
  float scalar;
};

/// The sizes before and after a resize. Capacity covers both.
struct Resizing {
  explicit Resizing(const suite::Point& point)
      : after(point.number("elements")),
        before(point.word("change") == "grow"     ? after / 2
               : point.word("change") == "shrink" ? after + after / 2 + 1
                                                  : after),
        capacity(std::max(before, after)) {}

  Index after;
  Index before;
  Index capacity;
};

/// Whether an array stays at its address through every size. The reference may work on the array's
/// memory only if so, and if nothing was allocated: a new block can lie where the old one did.
template <class A, class T, class... Stream>
bool resizes_in_place(auto& array, const Resizing& sizes, Stream... stream) {
  const T* const address = offered::elements<A, T>(array);
  bool stays = true;
  for (const Index count : {sizes.before, sizes.after, sizes.before}) {
    offered::resize<A>(array, count, stream...);
    stays = stays && offered::elements<A, T>(array) == address;
  }
  return stays;
}

inline suite::Axis value_axis() { return suite::words("value", {"zero", "non-zero"}); }
inline suite::Axis change_axis() { return suite::words("change", {"grow", "shrink", "same"}); }

}  // namespace tare::cases
