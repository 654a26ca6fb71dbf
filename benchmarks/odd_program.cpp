// Ten Google Benchmark cases of kinds that people have asked about in that project's bug reports.
// HEAD is 0 in the base and 1 in the head. ordinary.py checks tare against ordinary runs of them.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <random>
#include <tare/suite/barrier.hpp>
#include <thread>

namespace {

using benchmark::State;
using tare::suite::keep;
using tare::suite::opaque;

/// A unit takes about a microsecond, and a quarter more in the head.
__attribute__((noinline)) void work(long units) {
  unsigned long value = 3;
  for (long step = (HEAD ? 875 : 700) * units; step != 0; --step) value = opaque(value * value + 1);
}

void pauses_often(State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    std::vector<char> buffer(32);
    state.ResumeTiming();
    work(2), keep(buffer);
  }
}
BENCHMARK(pauses_often);

/// Only what is paused is slower.
void mostly_paused(State& state) {
  std::vector<long> values(20'000);
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    work(30);
    state.ResumeTiming();
    for (long& value : values) value = opaque(value + 1);
  }
}
BENCHMARK(mostly_paused);

void input_for_each_iteration(State& state) {
  std::deque<std::string> queue(state.max_iterations, std::string(100, '-'));
  for ([[maybe_unused]] auto iteration : state) queue.pop_back(), work(1);
}
BENCHMARK(input_for_each_iteration);

void sleeps(State& state) {
  while (state.KeepRunning()) usleep(HEAD ? 3000 : 2000);
}
BENCHMARK(sleeps);

/// The longer it has run, the slower it is, on both sides alike.
void never_emptied(State& state) {
  static std::map<unsigned long, int> seen;
  static std::mt19937_64 random;
  for ([[maybe_unused]] auto iteration : state) seen[random()] = 1;
}
BENCHMARK(never_emptied);

void in_batches(State& state) {
  while (state.KeepRunningBatch(1000)) work(100);
}
BENCHMARK(in_batches);

void on_a_helper(State& state) {
  for ([[maybe_unused]] auto iteration : state) std::thread(work, 1000).join();
}
BENCHMARK(on_a_helper)->MeasureProcessCPUTime()->UseRealTime();

void only_aggregates(State& state) {
  for ([[maybe_unused]] auto iteration : state) work(2000);
}
BENCHMARK(only_aggregates)->Iterations(1)->Repetitions(5)->ReportAggregatesOnly();

/// Only the first iteration has anything to sort, and only that one is slower.
void sorts_in_place(State& state) {
  std::vector<unsigned> values(2000);
  std::ranges::generate(values, std::mt19937());
  for ([[maybe_unused]] auto iteration : state) {
    if (std::ranges::is_sorted(values)) continue;
    std::ranges::sort(values), work(4000);
  }
}
BENCHMARK(sorts_in_place);

void threads_pause(State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    work(5L * state.thread_index());
    state.ResumeTiming();
    work(20);
  }
}
BENCHMARK(threads_pause)->Threads(2)->MinTime(1);

}  // namespace

BENCHMARK_MAIN();
