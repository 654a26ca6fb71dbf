// Slowdowns that instruction counts cannot see. With FAULTY each case has one, and its time then
// goes to the line that names the case in a comment.
#include <benchmark/benchmark.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <numeric>
#include <tare/suite/barrier.hpp>
#include <thread>
#include <vector>

namespace {

using tare::suite::keep;
using tare::suite::opaque;

#ifdef FAULTY
constexpr bool is_faulty = true;
#else
constexpr bool is_faulty = false;
#endif

/// Without padding, a column's elements compete for a few sets of the cache.
void padding(benchmark::State& state) {
  constexpr long rows = 256;
  const long stride = opaque(is_faulty ? 1024L : 1040L);
  std::vector<int> matrix(rows * stride, 1);
  for ([[maybe_unused]] auto iteration : state) {
    for (long column = 0; column != 16; ++column) {
      for (long row = 0; row != rows; ++row) {
        matrix[row * stride + column] += 1;  // Fault: padding
      }
    }
    keep(matrix);
  }
}
BENCHMARK(padding);

void add_up(std::atomic<long>& counter) {
  for (int k = 0; k != 200'000; ++k) {
    counter.fetch_add(1, std::memory_order_relaxed);  // Fault: sharing
  }
}

void sharing(benchmark::State& state) {
  alignas(256) std::array<std::atomic<long>, 32> counters{};
  for ([[maybe_unused]] auto iteration : state) {
    const std::jthread other(add_up, std::ref(counters.at(opaque(is_faulty ? 1 : 31))));
    add_up(counters[0]);
  }
}
BENCHMARK(sharing)->UseRealTime();

void denormals(benchmark::State& state) {
  std::vector<double> values(256, is_faulty ? 1e-310 : 1e-10);
  const double factor = opaque(0.5);
  for ([[maybe_unused]] auto iteration : state) {
    double last = 0;
    for (const double value : values) {
      last = (last + value) * factor * factor * factor * factor;  // Fault: denormals
    }
    keep(last);
  }
}
BENCHMARK(denormals);

char* map_pages(std::size_t size) {
  void* const memory =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, size, is_faulty ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
  return static_cast<char*>(memory);
}

/// New memory takes a page fault for each small page.
void fresh_pages(benchmark::State& state) {
  constexpr std::size_t size = 8 << 20;
  for ([[maybe_unused]] auto iteration : state) {
    char* const memory = map_pages(size);
    std::memset(memory, 1, opaque(size));  // Fault: fresh_pages
    keep(memory);
    munmap(memory, size);
  }
}
BENCHMARK(fresh_pages);

/// Memory that is long in use takes none, but has more small pages than the TLB holds.
void old_pages(benchmark::State& state) {
  constexpr std::size_t size = 64 << 20;
  char* const memory = map_pages(size);
  std::memset(memory, 0, size);
  std::size_t at = 0;
  for ([[maybe_unused]] auto iteration : state) {
    for (int k = 0; k != 256; ++k) {
      at = (at + memory[at] + 4096UL * 1021 + 64) % size;  // Fault: old_pages
    }
    keep(at);
  }
  munmap(memory, size);
}
BENCHMARK(old_pages);

void system_call(benchmark::State& state) {
  std::vector<int> values(64, 1);
  for ([[maybe_unused]] auto iteration : state) {
    keep(values);
    long sum = std::reduce(values.begin(), values.end());
    if (is_faulty) sum += getppid();  // Fault: system_call
    keep(sum);
  }
}
BENCHMARK(system_call);

/// Far more of its time is not timed.
void sleeping(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    usleep(is_faulty ? 3000 : 10);
    state.ResumeTiming();
    usleep(is_faulty ? 1000 : 10);  // Fault: sleeping
  }
}
BENCHMARK(sleeping)->UseRealTime();

}  // namespace

BENCHMARK_MAIN();
