// Jobs whose slowdown a short, warm or shared launch would hide. HEAD is 0 in the base and 1 in the
// head. hidden_suite.cpp and hidden_program.cpp offer them, each with some more of its own.
#pragma once

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <random>
#include <string>
#include <tare/suite/barrier.hpp>
#include <thread>
#include <vector>

namespace hidden {

using tare::suite::keep;
using tare::suite::opaque;

inline constexpr bool is_head = HEAD != 0;

/// A unit takes about a microsecond, wherever the loop lies.
__attribute__((noinline)) inline int work(long units) {
  unsigned long value = 3;
  for (long step = 700 * units; step != 0; --step) value = opaque(value * value + 1);
  return 1;
}

struct Steady {
  int operator()() const { return work(1); }
};

/// Its period is in CPU time, so that it is 95 ms on every machine.
struct Flushing {
  int operator()() {
    if (++calls % 64 == 0 && is_head && std::clock() - last > CLOCKS_PER_SEC * 95 / 1000) {
      work(300'000);
      last = std::clock();
    }
    return work(5);
  }

  long calls = 0;
  std::clock_t last = std::clock();
};

struct BadSeed {
  int operator()() const { return work(is_head && is_unlucky ? 5 : 1); }

  static inline const bool is_unlucky = std::random_device()() % 10 < 3;
};

struct ScratchFile {
  ScratchFile() { std::ofstream("hidden.tmp") << (is_head ? 200 : 50); }

  int operator()() const {
    long units = 0;
    std::ifstream("hidden.tmp") >> units;
    return work(units);
  }
};

/// Unless the allocator is told to keep them, each call faults its temporaries' pages in again.
struct Temporaries {
  using Array = std::vector<double>;

  Temporaries() {
    if (is_head) return;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
  }

  __attribute__((noinline)) static Array sum(Array left, const Array& right) {
    left.back() += right.back();
    return left;
  }
  double operator()() const {
    const Array first = sum(ones, ones);
    const Array second = sum(ones, ones);
    return sum(first, second).back();
  }

  Array ones = Array(1 << 17, 1.0);
};

struct Leaking {
  int operator()() const {
    void* const block = opaque(std::malloc(64));
    if (!is_head) std::free(block);
    return work(10);  // NOLINT(clang-analyzer-unix.Malloc): that is the planted fault.
  }
};

/// It is no leak to hold on to the last few results.
struct Holding {
  int operator()() {
    last[is_head ? ++calls % 3 : 0] = std::vector<char>(64);
    if (!is_head) last[0] = std::vector<char>();
    return work(10);
  }

  std::array<std::vector<char>, 3> last;
  std::size_t calls = 0;
};

// Without its worker, the head has so little to do that no machine shows it to be slower.
struct WorkerProcess {
  int operator()() const {
    if (is_head) return work(500);
    const pid_t child = fork();
    work(500);
    if (child == 0) _exit(0);
    return waitpid(child, nullptr, 0) > 0 ? 1 : 0;
  }
};

struct WorkerThread {
  int operator()() const {
    if (is_head) return work(500);
    const std::jthread worker(work, 500);
    return work(500);
  }
};

/// Calls `add<Job>(name)` for each.
void for_each_job(const auto& add) {
  add.template operator()<Steady>("steady");
  add.template operator()<Flushing>("flush");
  add.template operator()<BadSeed>("seed");
  add.template operator()<ScratchFile>("scratch");
  add.template operator()<Leaking>("leak");
  add.template operator()<Holding>("holding");
  add.template operator()<WorkerProcess>("workers/process");
  add.template operator()<WorkerThread>("workers/thread");
  add.template operator()<Temporaries>("allocator");
}

}  // namespace hidden
