// Sets the lengths of one case's loops, which no option can do.
//
// Just after Google Benchmark has begun its results file, it allocates an array with a runner for
// each case. A runner holds the least time of a loop and of the warm-up, which the driver knows and
// so can recognise, and some words later the iterations of the next loop, which start at 1. What is
// not found is not written, and the case then runs in a slower way.
#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "turns/turns.hpp"

namespace tare::turns {
namespace {

constexpr std::size_t smallest_runner = 128;
constexpr std::size_t largest_runner = 1024;

bool has_looked = false;
std::int64_t* runners = nullptr;
std::int64_t words_of_a_runner = 0;

std::int64_t last_shortened = -1;

std::span<std::int64_t> runner_at(std::int64_t place) {
  if (runners == nullptr || place >= order.cases) return {};
  return {runners + place * words_of_a_runner, static_cast<std::size_t>(words_of_a_runner)};
}

/// Null unless the case at this place has yet to run.
std::int64_t* iterations_of(std::int64_t place) {
  const auto runner = runner_at(place);
  const auto least = std::ranges::find(runner, std::bit_cast<std::int64_t>(order.least_seconds));
  const auto iterations = std::find(least, runner.end(), 1);
  return iterations == runner.end() ? nullptr : &*iterations;
}

/// `named` is from the case's name, which has three decimals.
void replace_seconds(double named, double wanted) {
  const auto runner = runner_at(order.place);
  const auto found = std::ranges::find_if(runner, [&](std::int64_t word) {
    return std::abs(std::bit_cast<double>(word) - named) < 0.0006;
  });
  if (named != 0 && found != runner.end()) *found = std::bit_cast<std::int64_t>(wanted);
}

}  // namespace

void look_for_runners(void* block, std::size_t size) {
  if (has_looked || order.cases == 0 || !is_main_thread) return;
  const auto cases = static_cast<std::size_t>(order.cases);
  if (size < cases * smallest_runner) return;
  has_looked = true;
  if (size % (cases * sizeof *runners) != 0 || size > cases * largest_runner) return;
  runners = static_cast<std::int64_t*>(block);
  words_of_a_runner = static_cast<std::int64_t>(size / cases / sizeof *runners);
}

bool knows_next_runner() { return iterations_of(order.place + 1) != nullptr; }

void shorten_loops() {
  if (order.own_loop == 0 || runners == nullptr ||
      std::exchange(last_shortened, order.place) == order.place)
    return;
  replace_seconds(order.own_loop, order.least_seconds);
  replace_seconds(order.own_warm_up, 1e-9);
}

void set_first_iterations() {
  if (order.first_iterations == 0) return;
  if (std::int64_t* const iterations = iterations_of(order.place))
    *iterations = order.first_iterations;
}

}  // namespace tare::turns
