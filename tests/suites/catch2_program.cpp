// A Catch2 program as people write them, with faults on demand.
//   CATCH_PERCENT=N  `sums/long` and `hidden/scratch` do so many percent of their work, and
//                    `hidden/workers` has its thread only at 100
//   CATCH_FAULT=x    `faults` ends by check, require, throw, crash or exit
#include <unistd.h>

#ifdef CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>
#else
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#endif

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <tare/suite/barrier.hpp>
#include <thread>

namespace {

const unsigned cores_at_the_start = std::thread::hardware_concurrency();

std::string setting(const char* name, const char* fallback) {
  return std::getenv(name) == nullptr ? fallback : std::getenv(name);
}

long sum_up_to(long count) {
  long sum = 0;
  for (long k = 0; k != count; ++k) sum = tare::suite::opaque(sum * 3 + k) & 0xffff;
  return sum;
}

}  // namespace

TEST_CASE("an ordinary test") { CHECK(sum_up_to(2) == 1); }

TEST_CASE("a hidden test", "[.]") { std::abort(); }

TEST_CASE("operator*", "[.][star]") {
  BENCHMARK("a") { return sum_up_to(100); };
}
TEST_CASE("operator*=", "[.]") { std::abort(); }
TEST_CASE("operator->*", "[.]") { std::abort(); }

TEST_CASE("faults") {
  const std::string fault = setting("CATCH_FAULT", "");
  REQUIRE(fault != "require");
  BENCHMARK("only") {
    if (fault == "throw") throw std::runtime_error("thrown");
    if (fault == "crash") std::raise(SIGSEGV);
    if (fault == "exit") _exit(0);
    return sum_up_to(100);
  };
  CHECK(fault != "check");
}

TEST_CASE("sums", "[!benchmark]") {
  const long percent = std::stol(setting("CATCH_PERCENT", "100"));
  std::puts("<chatter>");
  // Or else a pool that the test starts would stay on one core.
  REQUIRE(std::thread::hardware_concurrency() == cores_at_the_start);
  BENCHMARK("short") { return sum_up_to(100); };
  BENCHMARK("long") { return sum_up_to(50 * percent); };
}

TEST_CASE("hidden", "[.][hidden]") {
  const long percent = std::stol(setting("CATCH_PERCENT", "100"));
  std::ofstream("catch2.tmp") << 500 * percent;
  BENCHMARK("scratch") {
    long count = 0;
    std::ifstream("catch2.tmp") >> count;
    return sum_up_to(count);
  };
  BENCHMARK("workers") {
    const auto worker = percent == 100 ? std::jthread(sum_up_to, 200'000) : std::jthread();
    return sum_up_to(200'000);
  };
}

TEST_CASE("clocks", "[.][clocks]") {
  using Clock = std::chrono::steady_clock;
  using namespace std::chrono_literals;
  BENCHMARK("spin") {
    for (const auto end = Clock::now() + 1ms; Clock::now() < end;) sum_up_to(10);
  };
}

TEST_CASE("set-up", "[.][set-up]") {
  BENCHMARK_ADVANCED("slow")(Catch::Benchmark::Chronometer meter) {
    usleep(50'000);
    meter.measure([] { return sum_up_to(200'000); });
  };
}

TEST_CASE("~odd, [name] <&> \"é\" \\") {
  const long count = GENERATE(100, 200);
  SECTION("part") {
    BENCHMARK("twice") { return sum_up_to(count); };
  }
}
