// A Google Benchmark program whose one case reports the milliseconds that it is told. It learns
// them only once the case runs.
//   READ=file, or a first argument   has them as text
//   LOAD=library                     has a function `milliseconds`, if built with LOADS
#include <benchmark/benchmark.h>
#include <dlfcn.h>

#include <cstdlib>
#include <fstream>

namespace {

[[maybe_unused]] const char* argument = nullptr;

double told_milliseconds() {
  double milliseconds = 0;
#ifdef LOADS
  if (void* const library = dlopen(std::getenv("LOAD"), RTLD_NOW))
    milliseconds = reinterpret_cast<double (*)()>(dlsym(library, "milliseconds"))();
#else
  std::ifstream(argument != nullptr ? argument : std::getenv("READ")) >> milliseconds;
#endif
  return milliseconds;
}

void job(benchmark::State& state) {
  const double milliseconds = told_milliseconds();
  if (milliseconds == 0) state.SkipWithError("it was told nothing");
  while (state.KeepRunning()) state.SetIterationTime(milliseconds / 1000);
}
BENCHMARK(job)->UseManualTime()->Iterations(10);

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc > 1) argument = argv[1];
  benchmark::RunSpecifiedBenchmarks();
}
