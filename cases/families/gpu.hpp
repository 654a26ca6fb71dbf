// What a suite includes to run the shipped GPU families on an array library.
#pragma once

#include "cases/families/gpu/reset.hpp"
#include "cases/families/gpu/resize.hpp"
#include "cases/families/gpu/view.hpp"

namespace tare::cases {

/// Every GPU family, for one array library. What its adapter does not offer is skipped.
template <class A>
void declare_gpu_families(suite::Suite& suite) {
  if constexpr (check_required_operations<A>()) {
    gpu::declare_reset<A>(suite);
    gpu::declare_reset_many<A>(suite);
    gpu::declare_resize<A>(suite);
    gpu::declare_view<A, 3>(suite);
    gpu::declare_view<A, 4>(suite);
    gpu::declare_view<A, 5>(suite);
    gpu::declare_view<A, 6>(suite);
    gpu::declare_reinterpret<A>(suite);
  }
}

}  // namespace tare::cases
