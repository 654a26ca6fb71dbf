// Sets the iterations of a case's first loop, which no option can do for one case.
//
// Just after Google Benchmark has begun its results file, it allocates an array with a runner for
// each case. A runner holds the least time of a loop, which the driver chose and so can recognise,
// and some words later the iterations of the next loop, which start at 1. Unless both are found,
// nothing is written, and the case is steered in the slower way.
#include <algorithm>
#include <bit>

#include "turns/turns.hpp"

namespace tare::turns {
namespace {

constexpr std::size_t smallest_runner = 128;
constexpr std::size_t largest_runner = 1024;

bool has_looked = false;
std::int64_t* runners = nullptr;
std::int64_t words_of_a_runner = 0;

/// Null unless the case at this place has yet to run.
std::int64_t* iterations_of(std::int64_t place) {
  if (runners == nullptr || place >= order.cases) return nullptr;
  std::int64_t* const end = runners + (place + 1) * words_of_a_runner;
  std::int64_t* const least =
      std::find(end - words_of_a_runner, end, std::bit_cast<std::int64_t>(order.least_seconds));
  std::int64_t* const iterations = std::find(least, end, 1);
  return iterations == end ? nullptr : iterations;
}

}  // namespace

void look_for_runners(void* block, std::size_t size) {
  if (has_looked || order.cases < 2 || !is_main_thread) return;
  const auto cases = static_cast<std::size_t>(order.cases);
  if (size < cases * smallest_runner) return;
  has_looked = true;
  if (size % (cases * sizeof *runners) != 0 || size > cases * largest_runner) return;
  runners = static_cast<std::int64_t*>(block);
  words_of_a_runner = static_cast<std::int64_t>(size / cases / sizeof *runners);
}

bool knows_next_runner() { return iterations_of(order.place + 1) != nullptr; }

void set_first_iterations() {
  if (order.first_iterations == 0) return;
  if (std::int64_t* const iterations = iterations_of(order.place))
    *iterations = order.first_iterations;
}

}  // namespace tare::turns
