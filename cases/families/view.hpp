#pragma once

#include "cases/families/storage.hpp"
#include "kernels/offsets.hpp"
#include "kernels/sweeps.hpp"

namespace tare::cases {

/// 720 rows of 32 at every rank, so that only the rank differs. A strided grid takes every second
/// element of a row, and has a gap after every other dimension, so that no two can be merged.
template <class A, Layout L, std::size_t Rank>
struct Grid {
  static Shape<Rank> shape() {
    static constexpr std::array<Shape<6>, 4> shapes = {
        {{24, 30, 32}, {8, 9, 10, 32}, {4, 5, 6, 6, 32}, {3, 4, 3, 4, 5, 32}}};
    Shape<Rank> extents{};
    for (std::size_t position = 0; position != Rank; ++position) {
      extents[kernels::dimension<L, Rank>(position)] = shapes[Rank - 3][position];
    }
    return suite::opaque(extents);
  }

  static Shape<Rank> strides_of(const Shape<Rank>& extents) {
    Shape<Rank> strides = kernels::packed_strides<L>(extents);
    if (L == Layout::strided) {
      strides[Rank - 1] = 2;
      strides[Rank - 2] = 2 * extents[Rank - 1] + 16;
      for (std::size_t r = Rank - 2; r-- != 0;) strides[r] = strides[r + 1] * extents[r + 1] + 16;
    }
    return strides;
  }

  explicit Grid(const Shape<Rank>& extents = shape())
      : raw{nullptr, extents, strides_of(extents)},
        storage(extents[slowest] * raw.strides[slowest]),
        view(A::template wrap<L>(storage.data(), extents, raw.strides)) {
    raw.data = storage.data();
    scramble(storage);
  }

  static constexpr std::size_t slowest = kernels::dimension<L, Rank>(0);
  kernels::RawArray<Rank> raw;
  Storage<float> storage;
  ViewOf<A, L, float, Rank> view;
};

/// A batch of random places in a grid, and a result for each.
template <class A, Layout L, std::size_t Rank, class Result>
struct Picked : Grid<A, L, Rank> {
  Picked() {
    std::minstd_rand random(2);
    for (Shape<Rank>& at : picks) {
      for (std::size_t r = 0; r != Rank; ++r) at[r] = Index(random()) % this->raw.extents[r];
    }
  }

  void reset() { poison(results); }
  suite::Output output() const { return suite::Output().elements("results", results); }
  std::size_t operations() const { return picks.size(); }

  // Long enough to dwarf one mispredicted loop exit, short enough to stay near the first cache.
  static constexpr std::size_t batch = sizeof(Result) > sizeof(void*) ? 256 : 512;
  alignas(64) std::array<Shape<Rank>, batch> picks{};
  alignas(64) std::array<Result, batch> results{};
};

/// A grid that is written whole. Its gaps must come through untouched.
template <class A, Layout L, std::size_t Rank>
struct Swept : Grid<A, L, Rank> {
  void reset() { poison(this->storage); }
  suite::Output output() const { return suite::Output().elements("array", this->storage); }

  float value = suite::opaque(1.5F);
};

template <class A, Layout L, std::size_t Rank>
struct Traversed : Swept<A, L, Rank> {
  Grid<A, L, Rank> source;
};

/// The source repeats along every second dimension.
template <class A, Layout L, std::size_t Rank>
struct Broadcast : Swept<A, L, Rank> {
  static Shape<Rank> thinned(Shape<Rank> extents) {
    for (std::size_t r = Rank % 2; r < Rank; r += 2) extents[r] = 1;
    return extents;
  }

  Broadcast() : source(thinned(this->raw.extents)) {
    for (std::size_t r = Rank % 2; r < Rank; r += 2) source.raw.strides[r] = 0;
  }

  Grid<A, Layout::contiguous, Rank> source;
};

template <Adapter A, Layout L, std::size_t Rank>
void declare_view_families(suite::Suite& suite) {
  using namespace kernels;
  const auto family = [&]<class Fixture>(const char* name, std::type_identity<Fixture>) {
    constexpr std::array layouts = {"contiguous", "column-major", "strided"};
    return suite.family<Fixture>(name)
        .axis(suite::numbers("rank", {Rank}))
        .axis(suite::words("layout", {layouts[static_cast<std::size_t>(L)]}));
  };
  using std::type_identity;

  family("view/pointer", type_identity<Picked<A, L, Rank, const float*>>())
      .reference("raw", [](auto& f) { raw_pointers<L, Rank>(f.raw, f.picks, f.results.data()); })
      .starred("view",
               [](auto& f) { view_pointers<A, L, Rank>(f.view, f.picks, f.results.data()); });

  family("view/slice", type_identity<Picked<A, L, Rank, Sliced<Rank>>>())
      .reference("raw", [](auto& f) { raw_slices<L, Rank>(f.raw, f.picks, f.results.data()); })
      .starred("view", [](auto& f) { view_slices<A, L, Rank>(f.view, f.picks, f.results.data()); });

  if constexpr (L != Layout::column_major) {
    family("view/index", type_identity<Picked<A, L, Rank, float>>())
        .reference("raw", [](auto& f) { raw_gather<L, Rank>(f.raw, f.picks, f.results.data()); })
        .starred("view", [](auto& f) { view_gather<A, Rank>(f.view, f.picks, f.results.data()); });

    family("view/traverse", type_identity<Traversed<A, L, Rank>>())
        .reference("raw", [](auto& f) { raw_traverse<L>(f.raw, f.source.raw); })
        .starred("view", [](auto& f) { view_traverse<A, Rank>(f.view, f.source.view); });

    family("view/fill", type_identity<Swept<A, L, Rank>>())
        .reference("raw",
                   [](auto& f) { raw_fill<L>(f.raw, std::bit_cast<std::uint32_t>(f.value)); })
        .starred("core", [](auto& f) { A::fill(f.view, f.value); });

    family("view/broadcast", type_identity<Broadcast<A, L, Rank>>())
        .reference("raw", [](auto& f) { raw_broadcast<L>(f.raw, f.source.raw); })
        .starred("core", [](auto& f) { A::broadcast(f.view, f.source.view); });
  }
}

template <Adapter A, std::size_t... Ranks>
void declare_views(suite::Suite& suite) {
  ((declare_view_families<A, Layout::contiguous, Ranks>(suite),
    declare_view_families<A, Layout::column_major, Ranks>(suite),
    declare_view_families<A, Layout::strided, Ranks>(suite)),
   ...);
}

}  // namespace tare::cases
