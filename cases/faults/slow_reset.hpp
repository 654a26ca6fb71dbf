// The slow reset: only scalars have a fast fill. Any other element goes through the generic one,
// which assigns elements one at a time at any stride, with neither memset nor vector stores.
#pragma once

#include <tare/core/view.hpp>

namespace tare::cases::faults {

template <class T>
__attribute__((noinline)) void generic_fill(const core::View<T, 1, core::LayoutStride>& view,
                                            const T& value) {
  for (core::Index i = 0; i != view.extent(0); ++i) view(i) = value;
}

}  // namespace tare::cases::faults
