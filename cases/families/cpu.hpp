// What a suite includes to run the shipped CPU families on an array library.
#pragma once

#include "cases/families/call.hpp"
#include "cases/families/reinterpret.hpp"
#include "cases/families/reset.hpp"
#include "cases/families/view.hpp"

namespace tare::cases {

/// Every CPU family, for one array library. What its adapter does not offer is skipped,
/// and its `declare_more(suite)`, if it has one, adds families of its own.
template <class A>
void declare_cpu_families(suite::Suite& suite) {
  if constexpr (check_required_operations<A>()) {
    declare_views<A, 3, 4, 5, 6>(suite);
    declare_reinterpret<A>(suite);
    declare_calls<A>(suite);
    declare_reset<A>(suite);
    declare_resize<A>(suite);
    if constexpr (requires { A::declare_more(suite); }) A::declare_more(suite);
  }
}

}  // namespace tare::cases
