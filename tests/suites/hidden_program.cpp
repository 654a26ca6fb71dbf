// The jobs of hidden_costs.hpp as a plain Google Benchmark program, with cases whose source fixes
// how they run. In those that are simply slower, the head takes PERCENT of the base's time, or 110.
// With SHUFFLED, it registers them in a random order.
#include <benchmark/benchmark.h>
#include <sys/time.h>

#include <algorithm>
#include <chrono>
#include <functional>

#include "hidden_costs.hpp"

namespace {

using namespace hidden;
using benchmark::State;

const long percent = std::getenv("PERCENT") == nullptr ? 110 : std::atol(std::getenv("PERCENT"));

void slower_work() { work(is_head ? percent / 10 : 10); }

void slower(State& state) {
  for ([[maybe_unused]] auto iteration : state) slower_work();
  state.counters["calls"] = static_cast<double>(state.iterations());
}

void first_call(State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    [[maybe_unused]] static const int plan = work(is_head ? 12'000 : 3000);
  }
}

void used_up(State& state) {
  static long waiting = 3000;
  for ([[maybe_unused]] auto iteration : state) work(std::exchange(waiting, 0) * (is_head ? 4 : 1));
}

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds_of_day() {
  timeval now{};
  gettimeofday(&now, nullptr);
  return static_cast<double>(now.tv_sec % 100'000) + 1e-6 * static_cast<double>(now.tv_usec);
}

/// Like a GPU's clock, this one cannot be made to stand still.
double seconds_since_boot() {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// A loop that takes turns has one core.
void manual(State& state, double (*now)()) {
  cpu_set_t cores{};
  for ([[maybe_unused]] auto iteration : state) {
    const double started = now();
    slower_work();
    state.SetIterationTime(now() - started);
    sched_getaffinity(0, sizeof cores, &cores);
  }
  state.counters["cores"] = CPU_COUNT(&cores);
}

}  // namespace

int main(int argc, char** argv) {
  using benchmark::RegisterBenchmark;
  std::vector<std::function<void()>> cases = {
      [] { RegisterBenchmark("once/first", first_call)->Iterations(1); },
      [] { RegisterBenchmark("once/used_up", used_up)->Iterations(1); },
      [] { RegisterBenchmark("fixed/time", slower)->MinTime(2); },
      [] { RegisterBenchmark("fixed/repetitions", slower)->Repetitions(10); },
      [] { RegisterBenchmark("fixed/warm_up", slower)->MinTime(2)->MinWarmUpTime(0.5); },
      [] { RegisterBenchmark("manual/steady", manual, steady_seconds)->UseManualTime(); },
      [] { RegisterBenchmark("manual/day", manual, seconds_of_day)->UseManualTime(); },
      [] { RegisterBenchmark("manual/other", manual, seconds_since_boot)->UseManualTime(); }};
  for (int k = 0; k != 6; ++k)
    cases.emplace_back([k] { RegisterBenchmark("plain", slower)->Arg(k); });
  const auto add = [&]<class Job>(const char* name, int copies = 1) {
    cases.emplace_back([=] {
      RegisterBenchmark(name, [](State& state) {
        Job job;
        for ([[maybe_unused]] auto iteration : state) keep(job());
      })->DenseRange(1, copies);
    });
  };
  add.operator()<Steady>("filler", 39);
  for_each_job(add);
  if (std::getenv("SHUFFLED") != nullptr) std::ranges::shuffle(cases, std::random_device());
  for (const auto& registration : cases) registration();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
