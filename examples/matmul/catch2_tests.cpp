// Tests that a project may have already. tare takes their benchmarks as they are.
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>

#include "matmul.hpp"

TEST_CASE("ones times ones") {
  matmul::Matrix ones(64);
  matmul::Matrix product(64);
  std::ranges::fill(ones.values, 1);

  BENCHMARK("order 64") {
    matmul::multiply(ones, ones, product);
    return product(0, 0);
  };
  matmul::multiply(ones, ones, product);
  CHECK(product(63, 63) == 64);
}
