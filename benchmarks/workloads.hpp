// Eight workloads of 10 to 150 microseconds, on which verdicts are measured. Two macros make the
// builds differ: WORK_PERCENT sets how many steps each takes, and CODE_SHIFT moves their code.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <tare/suite/barrier.hpp>
#include <vector>

namespace tare::workloads {

using suite::keep;
using suite::opaque;

inline long steps(long usual) { return opaque(usual * WORK_PERCENT / 100); }

#define TARE_TEXT(x) #x
#define TARE_PADDING(bytes) "jmp 1f; .fill " TARE_TEXT(bytes) ", 1, 0x90; 1:"

/// Bytes that are jumped over, which stand for an edit above the loop. For x86.
__attribute__((always_inline)) inline void pad() { asm volatile(TARE_PADDING(CODE_SHIFT)); }

inline std::uint64_t scrambled(std::uint64_t state) {
  state ^= state << 13;
  state ^= state >> 7;
  return state ^ (state << 17);
}

struct Hash {
  static constexpr const char* name = "arithmetic/hash";
  __attribute__((noinline)) void run() {
    pad();
    std::uint64_t value = state;
    for (long k = count; k != 0; --k) value = scrambled(value) * 0x9e3779b97f4a7c15;
    state = value;
  }
  long count = steps(4000);
  std::uint64_t state = 1;
};

struct Polynomial {
  static constexpr const char* name = "arithmetic/polynomial";
  __attribute__((noinline)) void run() {
    pad();
    for (long k = count; k != 0; --k) {
      for (float& x : values) x = ((0.1F * x + 0.2F) * x + 0.3F) * x + 0.25F;
      keep(values);
    }
  }
  long count = steps(200);
  alignas(64) std::array<float, 512> values{};
};

struct CoinFlips {
  static constexpr const char* name = "branches/coin-flips";
  __attribute__((noinline)) void run() {
    pad();
    std::uint64_t value = state;
    for (long k = count; k != 0; --k) {
      value = scrambled(value);
      if ((value & 1024) != 0) keep(++heads);
    }
    state = value;
  }
  long count = steps(8000);
  long heads = 0;
  std::uint64_t state = 2;
};

struct Search {
  static constexpr const char* name = "branches/search";
  Search() { std::iota(sorted.begin(), sorted.end(), 0); }
  __attribute__((noinline)) void run() {
    pad();
    for (long k = count; k != 0; --k) {
      state = scrambled(state);
      keep(*std::lower_bound(sorted.begin(), sorted.end(), static_cast<int>(state % 4096)));
    }
  }
  long count = steps(1500);
  std::vector<int> sorted = std::vector<int>(4096);
  std::uint64_t state = 3;
};

struct Chase {
  static constexpr const char* name = "cache/chase";
  Chase() {
    // Sattolo's shuffle, which makes one cycle.
    std::iota(next.begin(), next.end(), 0);
    std::minstd_rand random(4);
    for (std::size_t k = next.size() - 1; k != 0; --k) std::swap(next[k], next[random() % k]);
  }
  __attribute__((noinline)) void run() {
    pad();
    std::uint32_t at = place;
    for (long k = count; k != 0; --k) at = next[at];
    place = at;
  }
  long count = steps(12000);
  std::vector<std::uint32_t> next = std::vector<std::uint32_t>(32 * 1024);
  std::uint32_t place = 0;
};

struct Stream {
  static constexpr const char* name = "cache/stream";
  __attribute__((noinline)) void run() {
    pad();
    keep(std::accumulate(values.begin(), values.begin() + count, 0U));
  }
  long count = steps(800'000);
  std::vector<std::uint32_t> values = std::vector<std::uint32_t>(1'000'000, 1);
};

/// More steps churn more blocks, so a tare suite sees these two in its allocation counts too.
struct Blocks {
  static constexpr const char* name = "allocator/blocks";
  __attribute__((noinline)) void run() {
    pad();
    for (long k = count; k != 0; --k) {
      live[k % live.size()] = std::make_unique_for_overwrite<char[]>(16 + k % 13 * 24);
    }
  }
  long count = steps(2000);
  std::array<std::unique_ptr<char[]>, 128> live;
};

struct Trees {
  static constexpr const char* name = "allocator/trees";
  __attribute__((noinline)) void run() {
    pad();
    for (long k = count; k != 0; --k) {
      std::map<int, long> tree;
      for (int key = 0; key != 16; ++key) tree[key * 7 % 16] = k;
      keep(tree);
    }
  }
  long count = steps(100);
};

template <class... Workloads, class Declare>
void each_of(const Declare& declare) {
  (declare(static_cast<Workloads*>(nullptr)), ...);
}

/// Calls `declare` with a null pointer to each workload.
template <class Declare>
void for_each(const Declare& declare) {
  each_of<Hash, Polynomial, CoinFlips, Search, Chase, Stream, Blocks, Trees>(declare);
}

/// Gives a tare suite a family for each workload.
template <class Suite>
void declare_all(Suite& suite) {
  for_each([&]<class Workload>(Workload*) {
    suite.template family<Workload>(Workload::name).reference("run", [](Workload& workload) {
      workload.run();
      return workload.count;
    });
  });
}

}  // namespace tare::workloads
