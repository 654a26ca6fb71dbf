// The CPU families that set every element of an array to one value, and that resize one.
#pragma once

#include <optional>

#include "cases/families/reset_job.hpp"
#include "cases/families/storage.hpp"
#include "kernels/triples.hpp"

namespace tare::cases {

/// An array of three-float elements, with guards on both sides.
template <class A>
struct Reset {
  using Triple = typename A::template Triple<float>;
  static constexpr Index guard = 16;

  explicit Reset(const suite::Point& point) : count(point.number("elements")), value(point) {}

  std::size_t bytes() const { return count * sizeof(Triple); }
  auto scalars() { return offered::reinterpret<A, float>(view); }

  /// Made by the check, and so never in a timed loop, nor for a launch that does not need it.
  const Triple* prepared() {
    if (source.empty()) source.assign(count, value.triple);
    return source.data();
  }

  void reset() { poison(storage); }

  suite::Output output() const { return holding(data, bytes(), storage.data(), data + count); }
  suite::Output answer() const { return filled_with(value.triple); }

  static suite::Output filled_with(const Triple& element) {
    std::array<Triple, guard> untouched;
    poison(untouched);
    return holding(&element, sizeof element, untouched.data(), untouched.data());
  }

  static suite::Output holding(const Triple* block, std::size_t size, const Triple* before,
                               const Triple* after) {
    return suite::repetition(block, size, sizeof(Triple))
        .bytes("guard before", before, guard * sizeof(Triple))
        .bytes("guard after", after, guard * sizeof(Triple));
  }

  Index count;
  ResetValue<Triple> value;
  Storage<Triple> storage = Storage<Triple>(count + 2 * guard);
  Storage<Triple> source;
  Triple* data = storage.data() + guard;
  offered::View<A, Layout::contiguous, Triple, 1> view = offered::wrap_contiguous<A>(data, count);
  offered::View<A, Layout::contiguous, float, 1> row =
      offered::wrap_contiguous<A>(&value.triple[0], Index{3});
};

template <BasicAdapter A>
TARE_UNTIMED void declare_reset(suite::Suite& suite) {
  using F = Reset<A>;
  suite.family<F>("reset/cpu")
      .axis(suite::sizes("elements", {10'000, 1'000'000}, {100'000'000}))
      .axis(value_axis())
      .reference("memset",
                 [](F& f) { std::memset(static_cast<void*>(f.data), f.value.byte, f.bytes()); })
      .answering([](F& f) { return F::filled_with(f.value.of_memset()); })
      .starred("fill", [](F& f) { offered::fill<A>(f.view, f.value.triple); })
      .starred("scalar-fill", [](F& f) { offered::fill<A>(f.scalars(), f.value.scalar); })
      .answering([](F& f) { return F::filled_with(f.value.of_scalar()); })
      .starred(
          "scalar-broadcast",
          [](F& f) {
            offered::broadcast<A>(offered::reshape<A>(f.scalars(), Shape<2>{f.count, 3}), f.row);
          })
      .variant("copy",
               [](F& f) { std::memcpy(static_cast<void*>(f.data), f.prepared(), f.bytes()); })
      .variant("element-loop", [](F& f) { kernels::assign_each(f.data, f.count, f.value.triple); });
}

/// An array that is put back to its old size before each operation, so that every one resizes.
template <class A>
struct Resize {
  using Triple = typename A::template Triple<float>;

  explicit Resize(const suite::Point& point) : sizes(point) {
    const auto allocations = suite::host_allocations().calls;
    const bool stays = resizes_in_place<A, Triple>(array, sizes);
    if (stays && suite::host_allocations().calls == allocations) return;
    data =
        offered::elements<A, Triple>(spare.emplace(offered::allocate<A, Triple>(sizes.capacity)));
  }

  void restore() {
    offered::resize<A>(array, sizes.before);
    fresh.reset();
  }

  void reset() {
    std::memset(static_cast<void*>(data), suite::poison_byte, sizes.capacity * sizeof(Triple));
    std::memset(static_cast<void*>(offered::elements<A, Triple>(array)), suite::poison_byte,
                offered::size<A>(array) * sizeof(Triple));
    cleared = data;
    size = sizes.after;
  }

  void clear(auto& result) {
    offered::fill<A>(offered::view<A>(result), zero);
    size = offered::size<A>(result);
    cleared = offered::elements<A, Triple>(result);
  }

  suite::Output output() const {
    return suite::repetition(cleared, sizes.after * sizeof(Triple), sizeof(Triple))
        .number("size", static_cast<double>(size));
  }

  Resizing sizes;
  Triple zero = suite::opaque(Triple{0, 0, 0});
  offered::Array<A, Triple> array = offered::allocate<A, Triple>(sizes.capacity);
  std::optional<decltype(array)> fresh;
  Triple* data = offered::elements<A, Triple>(array);
  const Triple* cleared = data;
  Index size = sizes.after;
  std::optional<decltype(array)> spare;  ///< Holds `data` if resizing moves the array's memory.
};

template <BasicAdapter A>
TARE_UNTIMED void declare_resize(suite::Suite& suite) {
  using F = Resize<A>;
  using Triple = typename F::Triple;
  suite.family<F>("resize/cpu")
      .axis(suite::sizes("elements", {100'000}))
      .axis(change_axis())
      .reference(
          "bare-fill",
          [](F& f) { std::memset(static_cast<void*>(f.data), 0, f.sizes.after * sizeof(Triple)); })
      .starred("core",
               [](F& f) {
                 offered::resize<A>(f.array, f.sizes.after);
                 f.clear(f.array);
               })
      .variant("reallocating", [](F& f) {
        auto& fresh = f.fresh.emplace(offered::allocate<A, Triple>(f.sizes.after));
        std::memcpy(static_cast<void*>(offered::elements<A, Triple>(fresh)), f.data,
                    std::min(f.sizes.before, f.sizes.after) * sizeof(Triple));
        suite::keep(fresh);
        f.clear(fresh);
      });
}

}  // namespace tare::cases
