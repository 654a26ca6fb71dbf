#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_template_test_macros.hpp>

#include "workloads.hpp"

namespace tare::workloads {

TEMPLATE_TEST_CASE("workload", "[!benchmark]", Hash, Polynomial, CoinFlips, Search, Chase, Stream,
                   Blocks, Trees) {
  TestType workload;
  BENCHMARK(TestType::name) {
    workload.run();
    keep(workload);
  };
}

}  // namespace tare::workloads
