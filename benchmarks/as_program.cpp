#include <benchmark/benchmark.h>

#include "workloads.hpp"

int main(int argc, char** argv) {
  tare::workloads::for_each([]<class Workload>(Workload*) {
    benchmark::RegisterBenchmark(Workload::name, [](benchmark::State& state) {
      Workload workload;
      for ([[maybe_unused]] auto iteration : state) {
        workload.run();
        tare::suite::keep(workload);
      }
    });
  });
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
