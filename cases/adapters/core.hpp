// The adapter behind the suite `core`.
#pragma once

#include <tare/core.hpp>

#include "cases/adapters/core_views.hpp"

namespace tare::cases {

/// tare's own array core.
struct Core : CoreViews {
  template <class T>
  using Array = core::Array<T, 1>;

  template <class View, class... Specifiers>
  TARE_FLATTEN static auto slice(const View& view, Specifiers... specifiers) {
    return core::slice(view, translate(specifiers)...);
  }
  static Index stride(const auto& view, std::size_t r) { return view.stride(r); }

  static void fill(const auto& view, const auto& value) { core::fill(view, value); }
  static void broadcast(const auto& target, const auto& source) { core::assign(target, source); }

  template <class T>
  static Array<T> allocate(Index count) {
    return Array<T>(core::discard, {count});
  }
  static void resize(auto& array, Index count) { array.resize(core::discard, {count}); }
  static auto view(auto& array) { return array.view(); }

 private:
  static Index translate(Index index) { return index; }
  static core::FullExtent translate(kernels::All) { return core::full_extent; }
  static core::Range translate(kernels::Between range) { return {range.first, range.last}; }
};

static_assert(Adapter<Core>);

}  // namespace tare::cases
