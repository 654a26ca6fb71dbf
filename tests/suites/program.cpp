// A plain Google Benchmark program with awkward habits. Its file's name sets its faults:
//   slow    `sum` does twenty times its work      lazy    it takes 0.1 s to start
//   crash   `sum` crashes                         hang    `sum` hangs
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <locale>
#include <string>
#include <tare/suite/barrier.hpp>

/// In a library that the loader finds only through $ORIGIN.
long sum_up_to(long count);

namespace {

std::string own_name;
long count = 2000;

bool is(const char* fault) { return own_name.find(fault) != std::string::npos; }

void plain(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) tare::suite::keep(sum_up_to(count));
}

void sum(benchmark::State& state) {
  std::puts("{\"benchmarks\": \"this is no result\"");
  if (is("crash")) std::raise(SIGSEGV);
  if (is("hang")) pause();
  const long more = is("slow") ? 20 * count : count;
  for ([[maybe_unused]] auto iteration : state) tare::suite::keep(sum_up_to(more));
}

void manual(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(is("slow") ? 2e-3 : 1e-3);
}

}  // namespace

BENCHMARK(sum);
BENCHMARK(plain)->Name(R"x(odd<a*, b[2]>/(x|y)+{3}^$.?\ "q" -)x");
BENCHMARK(plain)->Name("twice");
BENCHMARK(plain)->Name("twice");
BENCHMARK(plain)->Name("threaded")->Threads(2);
BENCHMARK(plain)->Name("fixed")->Iterations(50)->Repetitions(2)->ReportAggregatesOnly();
BENCHMARK(manual)->UseManualTime();

int main(int argc, char** argv) {
  own_name = std::string(argv[0]).substr(std::string(argv[0]).rfind('/') + 1);
  std::locale::global(std::locale(""));
  if (is("lazy")) usleep(100'000);
  std::printf("process %d\nloading...", getpid());
  benchmark::Initialize(&argc, argv);
  if (argc > 1) count = std::stol(argv[1]);
  benchmark::RunSpecifiedBenchmarks();
}
