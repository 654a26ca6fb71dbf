// The `reinterpret` families: what it costs to see an array of scalars as one of three-vectors.
#pragma once

#include "cases/families/storage.hpp"
#include "kernels/triples.hpp"

namespace tare::cases {

/// 3N scalars, and the ways of seeing them as N three-vectors.
template <class A, class T>
struct Triples {
  using Triple = typename A::template Triple<T>;

  explicit Triples(const suite::Point& point)
      : count(point.number("elements")), scalars(3 * count) {
    scramble(scalars);
  }

  /// The cast that users fall back on. It breaks the aliasing rules.
  auto wrapped() {
    return offered::wrap_contiguous<A>(reinterpret_cast<Triple*>(scalars.data()), count);
  }

  auto reinterpreted() { return offered::reinterpret<A, Triple>(flat); }

  auto reshaped() {
    const auto column =
        offered::reinterpret<A, Triple>(offered::reshape<A>(flat, Shape<2>{count, 3}));
    return offered::reshape<A>(column, Shape<1>{count});
  }

  auto copied() {
    auto array = offered::allocate<A, Triple>(count);
    std::memcpy(static_cast<void*>(offered::elements<A, Triple>(array)), scalars.data(),
                scalars.size() * sizeof(T));
    return array;
  }

  Index count;
  Storage<T> scalars;
  offered::View<A, Layout::contiguous, T, 1> flat =
      offered::wrap_contiguous<A>(scalars.data(), 3 * count);
};

template <class A, class T>
struct Lookups : Triples<A, T> {
  explicit Lookups(const suite::Point& point) : Triples<A, T>(point) {
    // A few places, visited often: the time is the access's and not a cache miss's.
    std::minstd_rand random(3);
    for (std::size_t k = 0; k != picks.size(); ++k) {
      picks[k] = k < 32 ? Index(random()) % this->count : picks[random() % 32];
    }
  }

  void raw() { kernels::raw_lookup(this->scalars.data(), picks, &results[0][0]); }
  void through(const auto& view) { kernels::view_lookup<A>(view, picks, results.data()); }
  void through(offered::Absent) {}
  void copy_back(const void*) {}

  void reset() { poison(results); }
  suite::Output output() const { return output_of("results", results); }
  std::size_t operations() const { return picks.size(); }

  alignas(64) std::array<Index, 768> picks{};
  alignas(64) std::array<typename Triples<A, T>::Triple, 768> results{};
};

template <class A, class T>
struct Sums : Triples<A, T> {
  using Triples<A, T>::Triples;

  void raw() { sums = kernels::raw_sum(this->scalars.data(), this->count); }
  void through(const auto& view) { sums = kernels::view_sum<A, T>(view); }
  void through(offered::Absent) {}
  void copy_back(const void*) {}

  void reset() { poison(sums); }
  suite::Output output() const { return output_of("sums", sums); }

  kernels::LaneSums<T> sums{};
};

template <class A, class T>
struct Writes : Triples<A, T> {
  using Triples<A, T>::Triples;

  void raw() { kernels::raw_write(this->scalars.data(), this->count, flip, stay, flip); }
  void through(const auto& view) { kernels::view_write<A>(view, flip, stay, flip); }
  void through(offered::Absent) {}
  void copy_back(const void* copy) {
    std::memcpy(this->scalars.data(), copy, this->scalars.size() * sizeof(T));
  }

  void reset() { scramble(this->scalars); }
  suite::Output output() const { return output_of("array", this->scalars); }

  // Factors that never drive a value to infinity or to a slow subnormal.
  T flip = suite::opaque(T{-1});
  T stay = suite::opaque(T{1});
};

template <class A, class Fixture>
TARE_UNTIMED void declare_access(suite::Suite& suite, const char* name, const char* type) {
  suite.family<Fixture>(name)
      .axis(suite::sizes("elements", {10'000, 1'000'000}))
      .axis(suite::words("type", {type}))
      .reference("raw", [](auto& f) { f.raw(); })
      .starred("wrapped", [](auto& f) { f.through(f.wrapped()); })
      .starred("reinterpreted", [](auto& f) { f.through(f.reinterpreted()); })
      .starred("reshaped", [](auto& f) { f.through(f.reshaped()); })
      .variant("copied", [](auto& f) {
        auto copy = f.copied();
        f.through(offered::view<A>(copy));
        f.copy_back(offered::elements<A, typename Fixture::Triple>(copy));
      });
}

template <BasicAdapter A>
void declare_reinterpret(suite::Suite& suite) {
  declare_access<A, Lookups<A, float>>(suite, "reinterpret/element", "float");
  declare_access<A, Lookups<A, double>>(suite, "reinterpret/element", "double");
  declare_access<A, Sums<A, float>>(suite, "reinterpret/sum", "float");
  declare_access<A, Sums<A, double>>(suite, "reinterpret/sum", "double");
  declare_access<A, Writes<A, float>>(suite, "reinterpret/write", "float");
  declare_access<A, Writes<A, double>>(suite, "reinterpret/write", "double");
}

}  // namespace tare::cases
