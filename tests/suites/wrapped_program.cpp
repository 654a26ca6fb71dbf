// A Google Benchmark program with raw and wrapped cases side by side. The wrapped ones do TIMES
// times the work, or four times without that variable.
#include <benchmark/benchmark.h>

#include <cstdlib>

namespace {

__attribute__((noinline)) void raw_work(long count) {
  for (long k = 0; k != count; ++k) benchmark::DoNotOptimize(k);
}

__attribute__((noinline)) void wrappers_work(long count) {
  for (long k = count; k != 0; --k) benchmark::DoNotOptimize(k);
}

void raw_sum(benchmark::State& state) {
  for (auto _ : state) raw_work(state.range(0));
}

void view_sum(benchmark::State& state) {
  const long times = std::getenv("TIMES") == nullptr ? 4 : std::atol(std::getenv("TIMES"));
  for (auto _ : state) wrappers_work(times * state.range(0));
}

void span_sum(benchmark::State& state) { raw_sum(state); }

BENCHMARK(view_sum)->ArgName("n")->Arg(1000)->Arg(16000);
BENCHMARK(raw_sum)->ArgName("n")->Arg(1000)->Arg(16000);
BENCHMARK(span_sum)->ArgName("n")->Arg(1000);

}  // namespace

BENCHMARK_MAIN();
