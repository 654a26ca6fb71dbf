// An optional family, which works on a slice that has gaps between its rows.
#pragma once

#include "cases/families/storage.hpp"

namespace tare::cases {

/// Some columns of a row-major table: a slice that is no longer contiguous.
template <class A>
struct Window {
  Window() { scramble(table); }

  void reset() { poison(results); }
  suite::Output output() const { return output_of("results", results); }

  TARE_KERNEL void copy_raw() {
    float* out = results.data();
    for (Index i = 0; i != rows; ++i) {
      for (Index j = kept.first; j != kept.last; ++j) *out++ = table[i * columns + j];
    }
  }

  TARE_KERNEL void copy_sliced() {
    const auto window = A::slice(view, kernels::All{}, kept);
    float* out = results.data();
    for (Index i = 0; i != A::extent(window, 0); ++i) {
      for (Index j = 0; j != A::extent(window, 1); ++j) *out++ = A::at(window, i, j);
    }
  }

  Index rows = 64;
  Index columns = 64;
  kernels::Between kept{8, 40};
  Storage<float> table = Storage<float>(rows * columns);
  Storage<float> results = Storage<float>(rows * (kept.last - kept.first));
  ViewOf<A, Layout::contiguous, float, 2> view = wrap_contiguous<A>(table.data(), rows, columns);
};

/// Not among the families of every suite: an adapter asks for it in its `declare_more`.
template <class A>
void declare_window(suite::Suite& suite) {
  suite.family<Window<A>>("view/window")
      .reference("raw", [](auto& f) { f.copy_raw(); })
      .starred("view", [](auto& f) { f.copy_sliced(); });
}

}  // namespace tare::cases
