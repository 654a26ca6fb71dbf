// The GPU family that resizes an array.
#pragma once

#include <optional>

#include "cases/families/gpu/buffer.hpp"
#include "cases/families/reset_job.hpp"

namespace tare::cases::gpu {

/// An array that is put back to its old size before each operation, so that every one resizes.
template <class A>
struct Resize {
  using Triple = typename A::template Triple<float>;

  explicit Resize(const suite::Point& point) : sizes(point) {
    const suite::Device& device = suite::gpu::device(suite::gpu::Timing::wall_clock);
    const auto allocations = device.allocations().calls;
    const bool stays = resizes_in_place<A, Triple>(array, sizes, stream());
    if (stays && device.allocations().calls == allocations) return;
    data = offered::elements<A, Triple>(
        spare.emplace(offered::allocate<A, Triple>(sizes.capacity, stream())));
  }

  std::size_t bytes() const { return sizes.after * sizeof(Triple); }

  void restore() {
    offered::resize<A>(array, sizes.before, stream());
    fresh.reset();
  }

  void reset() {
    suite::gpu::poison(data, sizes.capacity * sizeof(Triple));
    suite::gpu::poison(offered::elements<A, Triple>(array),
                       offered::size<A>(array) * sizeof(Triple));
    cleared = data;
    size = sizes.after;
  }

  void clear(auto& result) {
    offered::fill<A>(offered::view<A>(result), Triple{0, 0, 0}, stream());
    size = offered::size<A>(result);
    cleared = offered::elements<A, Triple>(result);
  }

  suite::Output output() const {
    return suite::gpu::repetition(cleared, bytes(), sizeof(Triple))
        .number("size", static_cast<double>(size));
  }

  Resizing sizes;
  offered::Array<A, Triple, cudaStream_t> array =
      offered::allocate<A, Triple>(sizes.capacity, stream());
  std::optional<decltype(array)> fresh;
  Triple* data = offered::elements<A, Triple>(array);
  const Triple* cleared = data;
  Index size = sizes.after;
  std::optional<decltype(array)> spare;  ///< Holds `data` if resizing moves the array's memory.
};

template <BasicAdapter A>
void declare_resize(suite::Suite& suite) {
  using F = Resize<A>;
  using Triple = typename F::Triple;
  suite::gpu::family<F>(suite, "resize/gpu", suite::gpu::Timing::wall_clock)
      .axis(suite::sizes("elements", {1'000'000, 100'000'000}))
      .axis(change_axis())
      .reference("bare-fill", [](F& f) { set_bytes(f.data, 0, f.bytes()); })
      .starred("core",
               [](F& f) {
                 offered::resize<A>(f.array, f.sizes.after, stream());
                 f.clear(f.array);
               })
      .variant("reallocating", [](F& f) {
        auto& fresh = f.fresh.emplace(offered::allocate<A, Triple>(f.sizes.after, stream()));
        copy_bytes(offered::elements<A, Triple>(fresh), f.data,
                   std::min(f.sizes.before, f.sizes.after) * sizeof(Triple));
        f.clear(fresh);
      });
}

}  // namespace tare::cases::gpu
