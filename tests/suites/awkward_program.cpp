// A plain Google Benchmark program whose cases a short, pinned launch would get wrong. It is the
// head if its file's name says so, and then most cases are many times slower. The name may also ask
// for a fault: see `faults` and `main`.
#include <benchmark/benchmark.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <iostream>
#include <memory>
#include <string>
#include <tare/suite/barrier.hpp>
#include <thread>
#include <vector>

namespace {

using benchmark::State;
using namespace std::chrono_literals;
using tare::suite::keep;
using tare::suite::opaque;

std::string own_name;
bool head = false;
long first_argument = -1;
long input_size = 0;
long calls_of_earlier = 0;

bool is(const char* word) { return own_name.find(word) != std::string::npos; }

/// A unit takes one to three microseconds.
__attribute__((noinline)) void work(long units) {
  unsigned long value = 3;
  for (long step = 1000 * units; step != 0; --step) value = opaque(value * value + 1);
}

template <class Body>
auto* add(const char* name, Body body) {
  return benchmark::RegisterBenchmark(name, [body](State& state) {
    long call = 0;
    for ([[maybe_unused]] auto iteration : state) body(state, ++call);
  });
}

void add_hidden_costs() {
  add("cost/rare", [](State&, long call) { work(head && call % 15'000 == 0 ? 100'000 : 1); });
  add("cost/late", [](State&, long call) { work(head && call > 15'000 ? 10 : 1); });
  add("cost/input", [](State&, long call) { work(head && call % 100 == 99 ? 900 : 1); });
  add("order/earlier", [](State&, long) { work(1), ++calls_of_earlier; });
  add("order/after_any", [](State&, long) { work(head && calls_of_earlier > 0 ? 10 : 1); });
  add("order/after_many", [](State&, long) { work(head && calls_of_earlier > 20'000 ? 10 : 1); });
  add("order/crash", [](State&, long) {
    if (head && calls_of_earlier > 0) std::raise(SIGSEGV);
    work(1);
  });
  add("first/table", [](State&, long) {
    [[maybe_unused]] static const bool built = (work(50'000), true);
    work(head ? 10 : 1);
  });
  add("first/each_loop", [](State&, long call) { work(head && call == 1 ? 10'000 : 1); });
}

void add_waits() {
  add("wait/sleep", [](State&, long) { usleep(head ? 20'000 : 500); });
  add("wait/condition", [](State&, long) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable().wait_for(lock, head ? 20ms : 500us, [] { return false; });
  });
  add("wait/spin", [](State&, long) {
    const auto end = std::chrono::steady_clock::now() + (head ? 5ms : 500us);
    while (std::chrono::steady_clock::now() < end) continue;
  });
  add("wait/rarely", [](State& state, long call) {
    work(1);
    if (call % 10'000 == 0 && usleep(1000) != 0) state.SkipWithError("its sleep was cut short");
  });
  add("argument", [](State&, long) { work(1); })->ArgName("threads")->Arg(2);
  add("threads", [](State& state, long) {
    std::thread([&] {
      work(200);
      cpu_set_t cores;
      sched_getaffinity(0, sizeof cores, &cores);
      state.counters["cores"] = CPU_COUNT(&cores);
    }).join();
  });
}

void add_allocations() {
  const auto allocate = [](int blocks) {
    for (; blocks != 0; --blocks) keep(std::make_unique<long>());
  };
  add("allocate/more", [=](State&, long) { work(1), allocate(head ? 3 : 2); });
  add("allocate/once", [=](State&, long call) { work(1), allocate(head && call == 1 ? 1 : 0); });
  add("allocate/table", [=](State&, long) {
    [[maybe_unused]] static const bool built = (allocate(head ? 1 : 0), true);
    work(6'000);  // One call fills a brief loop.
  });
  add("allocate/paused", [=](State& state, long) {
    state.PauseTiming();
    allocate(head ? 5 : 1);
    state.ResumeTiming();
    work(5), allocate(1);
  });
  add("allocate/declared", [=](State&, long) { work(1), allocate(2); })->Threads(2);
  add("allocate/worker", [=](State&, long) { std::thread(allocate, head ? 30 : 10).join(); });
}

void counters(State& state) {
  for ([[maybe_unused]] auto iteration : state) work(head ? 10 : 1);
  state.SetBytesProcessed(1000 * state.iterations());
  state.SetItemsProcessed(state.iterations());
  state.SetLabel("<b>a|b</b>" + std::string(2000, '-'));
  state.counters["errors"] = head ? 3 : 0;
  state.counters["never"] = 0;
  state.counters["argument"] = static_cast<double>(first_argument);
  state.counters["input"] = static_cast<double>(input_size);
  // A fresh copy has no name.
  state.counters["is_copy"] =
      std::filesystem::exists(std::filesystem::read_symlink("/proc/self/exe")) ? 0 : 1;
}

void slow_set_up(State& state) {
  static std::array<int, 4> set_ups;
  state.counters["set_ups"] = ++set_ups.at(state.range(0));
  std::this_thread::sleep_for(is("stuck") ? 1h : 20ms);
  for ([[maybe_unused]] auto iteration : state) work(head && state.range(0) == 2 ? 10 : 1);
}

void batches(State& state) {
  while (state.KeepRunningBatch(8000)) work(8000);
}

/// Two of it cannot be alive at once.
void exclusive(State& state) {
  static const int file = open("lock", O_CREAT | O_RDONLY, 0600);
  if (flock(file, LOCK_EX | LOCK_NB) != 0) state.SkipWithError("the lock is taken");
  for ([[maybe_unused]] auto iteration : state) work(1);
}

/// Each leaves a process behind, whose id is in the file `left`.
void faults(State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    if (!is("crash") && !is("spin") && !is("flood")) continue;
    if (const pid_t child = fork(); child != 0) {
      dprintf(open("left", O_CREAT | O_WRONLY | O_APPEND, 0600), "%d\n", child);
    } else {
      while (true) pause();
    }
    while (is("spin")) work(1);
    while (is("flood")) std::puts("and on"), std::fputs("and on\n", stderr);
    std::raise(SIGSEGV);
  }
}

}  // namespace

int main(int argc, char** argv) {
  own_name = std::filesystem::path(argv[0]).filename();
  head = is("head");
  if (argc > 1) first_argument = std::atol(argv[1]);
  while (std::cin.get() != EOF) ++input_size;
  if (!is("part")) {
    add_hidden_costs();
    add_waits();
    add_allocations();
    benchmark::RegisterBenchmark("set_up", slow_set_up)->DenseRange(1, 3);
    benchmark::RegisterBenchmark("batches", batches);
    benchmark::RegisterBenchmark("exclusive", exclusive);
    benchmark::RegisterBenchmark("faults", faults);
    benchmark::RegisterBenchmark("counters", counters);
    benchmark::RegisterBenchmark("odd \xff\x1b[2J", counters);
  }
  // The digits of a name such as head-part-213 are its cases, in their order.
  for (const char digit : own_name) {
    if (std::isdigit(digit) == 0) continue;
    add(std::string{'n', digit}.c_str(), [digit](State& state, long) {
      state.SetIterationTime(1e-3 * (digit - '0') * (head && digit == '2' ? 10 : 1));
    })->UseManualTime();
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  return is("ending") && calls_of_earlier > 0 ? 7 : 0;
}
