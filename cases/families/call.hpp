// The families `call` and `callable`: what it costs to hand a view or a function to other code.
#pragma once

#include <functional>

#include "cases/families/storage.hpp"
#include "kernels/distance.hpp"
#include "kernels/voxels.hpp"

namespace tare::cases {

template <class View, class A>
struct Points {
  explicit Points(const suite::Point& point) : count(point.number("floats")) { scramble(*owner); }

  template <auto Distance>
  Index pairs(const auto& points) const {
    return kernels::pairs_through<Distance>(points, count, radius);
  }

  Index count;
  float radius = suite::opaque(2.5F);
  std::shared_ptr<Storage<float>> owner = std::make_shared<Storage<float>>(count);
  View view = wrap_contiguous<A>(owner->data(), count);
  kernels::Descriptor descriptor{
      reinterpret_cast<const std::byte*>(owner->data()), 1, {count}, {sizeof(float)}};
  kernels::CountedHandle handle{owner, owner->data()};
};

template <BasicAdapter A>
TARE_UNTIMED void declare_distance(suite::Suite& suite) {
  using namespace kernels;
  using View = ViewOf<A, Layout::contiguous, float, 1>;
  using F = Points<View, A>;
  suite.family<F>("call/distance")
      .axis(suite::sizes("floats", {1'000}, {10'000}, 50'000))
      .reference("inlined", [](F& f) { return pairs_by_hand(f.owner->data(), f.count, f.radius); })
      .starred("by-value",
               [](F& f) { return f.template pairs<distance_by_value<A, View>>(f.view); })
      .starred("by-reference",
               [](F& f) { return f.template pairs<distance_by_reference<A, View>>(f.view); })
      .starred("by-pointer",
               [](F& f) { return f.template pairs<distance_by_pointer<A, View>>(&f.view); })
      .variant("descriptor",
               [](F& f) { return f.template pairs<distance_by_handle<Descriptor>>(f.descriptor); })
      .variant("counted-handle",
               [](F& f) { return f.template pairs<distance_by_handle<CountedHandle>>(f.handle); });
}

template <class T>
struct Walk {
  void with(const auto& convert) { sums = kernels::walk(width, segments, convert); }

  void reset() { sums = {}; }
  suite::Output output() const { return as_output(sums); }
  static suite::Output answer() { return as_output({20'300, 5'433'900}); }

  static suite::Output as_output(const kernels::VoxelSums& total) {
    return suite::Output()
        .number("sum of x", static_cast<double>(total.x))
        .number("sum of y", static_cast<double>(total.y));
  }

  T width = suite::opaque(T{1});
  int segments = suite::opaque(200);
  Index (*pointer)(T) = suite::opaque(&kernels::voxel_of<T>);
  std::function<Index(T)> function = [](T coordinate) { return kernels::voxel_of(coordinate); };
  kernels::VoxelSums sums;
};

/// `A` is the adapter whose `callable`, if it has one, takes the conversion.
template <class T, class A = offered::Nothing>
TARE_UNTIMED void declare_voxel(suite::Suite& suite, const char* type) {
  suite.family<Walk<T>>("callable/voxel")
      .axis(suite::words("type", {type}))
      .reference("built-in", [](auto& f) { f.with(kernels::BuiltIn{}); })
      .starred("template",
               [](auto& f) {
                 f.with(offered::callable<A, Index(T)>([](T x) { return kernels::voxel_of(x); }));
               })
      .variant("function-pointer", [](auto& f) { f.with(f.pointer); })
      .variant("std-function", [](auto& f) { f.with(f.function); });
}

template <BasicAdapter A>
void declare_calls(suite::Suite& suite) {
  declare_distance<A>(suite);
  declare_voxel<int, A>(suite, "int");
  declare_voxel<float, A>(suite, "float");
  declare_voxel<double, A>(suite, "double");
}

}  // namespace tare::cases
