// The `view` families: what slicing, indexing, traversing, filling and broadcasting cost at ranks 3
// to 6.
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

  TARE_UNTIMED explicit Grid(const Shape<Rank>& extents = shape())
      : raw{nullptr, extents, strides_of(extents)},
        storage(extents[slowest] * raw.strides[slowest]),
        view(offered::wrap<A, L>(storage.data(), extents, raw.strides)) {
    raw.data = storage.data();
    scramble(storage);
  }

  static constexpr std::size_t slowest = kernels::dimension<L, Rank>(0);
  kernels::RawArray<Rank> raw;
  Storage<float> storage;
  offered::View<A, L, float, Rank> view;
};

/// A batch of random places in a grid, and a result for each.
template <class A, Layout L, std::size_t Rank, class Result>
struct Picked : Grid<A, L, Rank> {
  TARE_UNTIMED Picked() {
    std::minstd_rand random(2);
    for (Shape<Rank>& at : picks) {
      for (std::size_t r = 0; r != Rank; ++r) at[r] = Index(random()) % this->raw.extents[r];
    }
  }

  void reset() { poison(results); }
  suite::Output output() const { return output_of("results", results); }
  std::size_t operations() const { return picks.size(); }

  // Long enough to dwarf one mispredicted loop exit, short enough to stay near the first cache.
  static constexpr std::size_t batch = sizeof(Result) > sizeof(void*) ? 256 : 512;
  alignas(64) std::array<Shape<Rank>, batch> picks{};
  alignas(64) std::array<Result, batch> results{};
};

/// The stride along an extent of 1 means nothing, and some libraries set it to 0.
template <class A, Layout L, std::size_t Rank>
struct Slices : Picked<A, L, Rank, kernels::Sliced<Rank>> {
  TARE_UNTIMED suite::Output output() {
    for (auto& slice : this->results) {
      for (std::size_t r = 0; r != Rank - 1; ++r) {
        if (slice.extents[r] == 1) slice.strides[r] = 0;
      }
    }
    return output_of("results", this->results);
  }
};

/// A grid that is written whole. Its gaps must come through untouched.
template <class A, Layout L, std::size_t Rank>
struct Swept : Grid<A, L, Rank> {
  void reset() { poison(this->storage); }
  suite::Output output() const { return output_of("array", this->storage); }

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

template <BasicAdapter A, Layout L, std::size_t Rank>
TARE_UNTIMED void declare_view_families(suite::Suite& suite) {
  using namespace kernels;
  constexpr std::array layouts = {"contiguous", "column-major", "strided"};
  const suite::Axis rank = suite::numbers("rank", {Rank});
  const suite::Axis layout = suite::words("layout", {layouts[static_cast<std::size_t>(L)]});
  const auto family = [&]<class Fixture>(const char* name, std::type_identity<Fixture>)
      __attribute__((always_inline)) {
    return suite.family<Fixture>(name).axis(rank).axis(layout);
  };
  using std::type_identity;
  using View = offered::View<A, L, float, Rank>;

  family("view/pointer", type_identity<Picked<A, L, Rank, const float*>>())
      .version(3)
      .reference("raw", [](auto& f) { raw_pointers<L, Rank>(f.raw, f.picks, f.results.data()); })
      .starred("view", [](auto& f) {
        if constexpr (offered::slices_rows<A, View, L, Rank>) {
          view_pointers<A, L, Rank>(f.view, f.picks, f.results.data());
        } else {
          offered::skip("slice(const View&, Index or All...) whose result has data()");
        }
      });

  family("view/slice", type_identity<Slices<A, L, Rank>>())
      .version(3)
      .reference("raw", [](auto& f) { raw_slices<L, Rank>(f.raw, f.picks, f.results.data()); })
      .starred("view", [](auto& f) {
        if constexpr (offered::slices_blocks<A, View, L, Rank>) {
          view_slices<A, L, Rank>(f.view, f.picks, f.results.data());
        } else {
          offered::skip(
              "slice(const View&, Index, Between or All...) whose result has data(), extent() and, "
              "if strided, stride(const View&, std::size_t)");
        }
      });

  if constexpr (L != Layout::column_major) {
    family("view/index", type_identity<Picked<A, L, Rank, float>>())
        .version(2)
        .reference("raw", [](auto& f) { raw_gather<L, Rank>(f.raw, f.picks, f.results.data()); })
        .starred("view", [](auto& f) {
          if constexpr (offered::indexes<A, View, Rank>) {
            view_gather<A, Rank>(f.view, f.picks, f.results.data());
          } else {
            offered::skip("at(const View&, Index...)");
          }
        });

    family("view/traverse", type_identity<Traversed<A, L, Rank>>())
        .version(3)
        .reference("raw", [](auto& f) { raw_traverse<L>(f.raw, f.source.raw); })
        .starred("view", [](auto& f) {
          if constexpr (offered::indexes<A, View, Rank>) {
            view_traverse<A, Rank>(f.view, f.source.view);
          } else {
            offered::skip("at(const View&, Index...)");
          }
        });

    family("view/fill", type_identity<Swept<A, L, Rank>>())
        .reference("raw",
                   [](auto& f) { raw_fill<L>(f.raw, std::bit_cast<std::uint32_t>(f.value)); })
        .starred("core", [](auto& f) { offered::fill<A>(f.view, f.value); });

    family("view/broadcast", type_identity<Broadcast<A, L, Rank>>())
        .reference("raw", [](auto& f) { raw_broadcast<L>(f.raw, f.source.raw); })
        .starred("core", [](auto& f) { offered::broadcast<A>(f.view, f.source.view); });
  }
}

template <BasicAdapter A, std::size_t... Ranks>
void declare_views(suite::Suite& suite) {
  ((declare_view_families<A, Layout::contiguous, Ranks>(suite),
    declare_view_families<A, Layout::column_major, Ranks>(suite),
    declare_view_families<A, Layout::strided, Ranks>(suite)),
   ...);
}

}  // namespace tare::cases
