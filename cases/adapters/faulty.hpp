// The adapter behind the suite `faulty`, on which the manual and the tests show real regressions.
#pragma once

#include "cases/adapters/core.hpp"
#include "cases/faults/boxed_callable.hpp"
#include "cases/faults/counted_view.hpp"
#include "cases/faults/lazy_views.hpp"
#include "cases/faults/rank_cliff.hpp"
#include "cases/faults/slow_reset.hpp"

namespace tare::cases {

/// The core with five faults that users of other array libraries have met, each described in
/// faults/. Whatever they do not touch is the core's own code.
struct Faulty : Core {
  template <class View, class... Specifiers>
  TARE_FLATTEN static auto slice(const View& view, Specifiers... specifiers) {
    if constexpr (View::rank() <= faults::highest_specialised_rank) {
      return Core::slice(view, specifiers...);
    } else {
      using Sliced = decltype(Core::slice(view, specifiers...));
      return faults::slice_of_any_rank<Sliced>(view, specifiers...);
    }
  }

  /// Lazy on the way from scalars to vectors.
  template <class To, class View>
  static auto reinterpret(const View& view) {
    if constexpr (core::is_vec<To>) {
      return faults::reinterpret_lazily<To>(faults::uncounted(view));
    } else {
      return Core::reinterpret<To>(view);
    }
  }
  template <class View, std::size_t Rank>
  static auto reshape(const View& view, const Shape<Rank>& extents) {
    if constexpr (requires { view.parent; }) {
      return faults::reshape_lazily(view, std::make_from_tuple<core::Extents<Rank>>(extents));
    } else {
      return Core::reshape(view, extents);
    }
  }

  /// A list of scalars is counted.
  template <Layout L, class T, std::size_t Rank>
  static auto wrap(T* data, const Shape<Rank>& extents, const Shape<Rank>& strides) {
    if constexpr (Rank == 1 && !core::is_vec<T>) {
      return faults::CountedView(Core::wrap<L>(data, extents, strides));
    } else {
      return Core::wrap<L>(data, extents, strides);
    }
  }
  static void broadcast(const auto& target, const auto& source) {
    Core::broadcast(target, faults::uncounted(source));
  }

  template <class Signature>
  static auto callable(const auto& function) {
    return faults::BoxedCallable<Signature>(function);
  }

  template <class T>
  static void fill(const auto& view, const T& value) {
    if constexpr (core::is_vec<T>) {
      faults::generic_fill<T>(view, value);
    } else {
      Core::fill(view, value);
    }
  }
};

static_assert(Adapter<Faulty>);

}  // namespace tare::cases
