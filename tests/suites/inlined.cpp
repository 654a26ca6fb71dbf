// A family for each fault of inlined_grid.hpp, whose reference does without the library.
#include <tare/suite.hpp>

#include "inlined_grid.hpp"

namespace {

struct Fixture {
  float largest_of(const auto& element) {
    float largest = 0;
    for (long i = 0; i != grid.size; ++i) largest = std::max(largest, element(i));
    return largest;
  }

  float halve_each(const auto& element) {
    const long size = grid.size;
    for (long i = 0; i != size; ++i) element(i) = element(i) * 0.5F + 0.75F;
    return grid.values[0];
  }

  grids::Grid grid{tare::suite::opaque(256)};
};

}  // namespace

void tare::suite::declare(Suite& suite) {
  using F = Fixture;
  const auto raw = [](F& f) { return f.largest_of([&](long i) { return f.grid.values[i]; }); };
  suite.family<F>("wrapped").reference("raw", raw).starred("grid", [](F& f) {
    return f.largest_of([&](long i) { return f.grid.wrapped(i); });
  });
  suite.family<F>("counted").reference("raw", raw).starred("grid", [](F& f) {
    return f.largest_of([&](long i) { return f.grid.counted(i); });
  });
  suite.family<F>("copied").reference("raw", raw).starred("grid", [](F& f) {
    return f.largest_of([&](long i) { return f.grid.copied(i); });
  });
  suite.family<F>("squared")
      .reference("raw",
                 [](F& f) {
                   return f.largest_of([&](long i) { return f.grid.values[i] * f.grid.values[i]; });
                 })
      .starred("grid",
               [](F& f) { return f.largest_of([&](long i) { return f.grid.squared(i); }); });
  suite.family<F>("checked")
      .reference(
          "raw",
          [](F& f) { return f.halve_each([&](long i) -> float& { return f.grid.values[i]; }); })
      .starred("grid", [](F& f) {
        return f.halve_each([&](long i) -> float& { return f.grid.checked(i); });
      });
}
