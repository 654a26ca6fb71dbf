// A program that is built twice. Each case named reached/WAY gets to a difference between the two
// builds in one way, and its own instructions are the same. The cases named spared/ get to none.
#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <fstream>
#include <memory>
#include <thread>
#include <utility>

#include "reach_library.hpp"

// NOLINTBEGIN(*-non-const-global-variables, *-c-arrays)

constexpr long more = WAYS_DIFFER;  // 0 or 1.

/// A value that the compiler cannot see through.
template <class Value>
Value hidden(Value value) {
  asm volatile("" : "+r"(value));
  return value;
}

APART void spin(long steps) {
  for (long step = 0; step < steps; ++step) asm volatile("");
}

#define CASE(way, ...)                                 \
  void way(benchmark::State& state) {                  \
    for ([[maybe_unused]] auto _ : state) __VA_ARGS__; \
  }
#define REACHED(way, ...) \
  CASE(way, __VA_ARGS__)  \
  BENCHMARK(way)->Name("reached/" #way)
#define SPARED(way, ...) \
  CASE(way, __VA_ARGS__) \
  BENCHMARK(way)->Name("spared/" #way)

// Tables at both ends keep the changed ones away from the strings, whose addresses might otherwise
// be meant for them. The alignment keeps the whole file from moving within a cache line.
alignas(64) const long same_table[16] = {100, 101, 102, 103};
SPARED(first, spin(same_table[hidden(2)]));

APART long size_to_set_up() { return 100 + more; }
void set_up(benchmark::State& state) {
  const long size = size_to_set_up();
  for ([[maybe_unused]] auto _ : state) spin(size);
}
BENCHMARK(set_up)->Name("reached/set_up");

REACHED(literal, spin(static_cast<long>(static_cast<double>(hidden(3)) * (33.1 + more))));

const long numbers[] = {100, 100, 100, 100, 100, 100, 100, 100, 100 + more};
REACHED(table, spin(numbers[hidden(8)]));

REACHED(string, spin(static_cast<long>(std::strlen(hidden(more != 0 ? "a b c d" : "a b c")))));

long variable_steps = 100 + more;
REACHED(variable, spin(variable_steps));

long far_steps = 100 + more;
long* near_steps = &far_steps;
long** nearest_steps = &near_steps;
REACHED(pointers, spin(**nearest_steps));

struct Shape {
  virtual ~Shape() = default;
  virtual long steps() const { return 100; }
};
struct Square : Shape {
#if !WAYS_DIFFER
  long steps() const override { return 101; }
#endif
};
REACHED(only_in_base, {
  Square square;
  spin(hidden<Shape*>(&square)->steps());
});

APART long few() { return 100; }
APART long many() { return 101; }
long (*chosen)() = more != 0 ? many : few;
REACHED(function_pointer, spin(chosen()));

APART void by_kind(int kind) {
  switch (kind) {
    case 0:
      return spin(hidden(100));
    case 1 + more:
      return spin(hidden(33) * 3);
    case 2 - more:
      return spin(hidden(302) / 3);
    case 3:
      return spin(hidden(103) ^ 3);
    case 4:
      return spin(hidden(104) - 3);
    case 5:
      return spin(hidden(105) | 3);
    default:
      return;
  }
}
REACHED(jump_table, by_kind(hidden(1)));

REACHED(library_code, spin(changed_in_library()));
REACHED(library_data, spin(library_table[hidden(1)]));
SPARED(library, spin(same_in_library()));

APART void work_of_thread() { spin(100 + more); }
REACHED(thread, std::thread(work_of_thread).join());

APART void work_of_process() { spin(200 + more); }
REACHED(process, {
  if (fork() == 0) {
    work_of_process();
    _exit(0);
  }
  wait(nullptr);
});

APART void flush() { spin(300 + more); }
void rare_call(benchmark::State& state) {
  long calls = 0;
  for ([[maybe_unused]] auto _ : state) hidden(++calls) % 100'000'000 == 0 ? flush() : spin(100);
}
BENCHMARK(rare_call)->Name("reached/rare_call");

#ifdef __aarch64__
const std::array<unsigned, 2> code = {0x52800000 | (100 + more) << 5, 0xD65F03C0};  // mov; ret
#else
const std::array<unsigned char, 6> code = {0xB8, 100 + more, 0, 0, 0, 0xC3};  // mov eax, ...; ret
#endif
void generated_code(benchmark::State& state) {
  void* const page =
      mmap(nullptr, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::memcpy(page, hidden(code.data()), sizeof code);
  __builtin___clear_cache(static_cast<char*>(page), static_cast<char*>(page) + sizeof code);
  for ([[maybe_unused]] auto _ : state) spin(reinterpret_cast<int (*)()>(page)());
  munmap(page, 1);
}
BENCHMARK(generated_code)->Name("reached/generated_code");

const auto left_behind = std::make_unique<long>(100);
APART long to_leave() { return 400 + more; }
REACHED(earlier_case, spin(*left_behind = to_leave()));
REACHED(later_case, spin(*left_behind));

APART long never_called() { return 500 + more; }

void file(benchmark::State& state) {
  long steps = 100;
  std::ifstream(beside_program("steps.txt")) >> steps;
  for ([[maybe_unused]] auto _ : state) spin(steps);
  dlopen(beside_program("plug-in.so").c_str(), RTLD_NOW);
}
BENCHMARK(file)->Name("spared/files");

/// Throws the place of its caller in a cache line.
APART void throw_place() {
  throw reinterpret_cast<std::uintptr_t>(__builtin_return_address(0)) % 64;  // NOLINT
}
APART void find_own_place(long steps) {
  for (long step = 0;; ++step) {
    if (hidden(step) == steps) throw_place();
  }
}
void scattered(benchmark::State& state) {
  std::uintptr_t place = 0;
  for ([[maybe_unused]] auto _ : state) {
    try {
      hidden (&find_own_place)(100);
    } catch (const std::uintptr_t& thrown) {
      place = thrown;
    }
  }
  static bool has_told = false;
  if (!std::exchange(has_told, true)) std::ofstream("places.txt", std::ios::app) << place << '\n';
}
BENCHMARK(scattered)->Name("spared/scattered");

// As in many projects, a text that names the commit is built at the start, and only printed.
const std::string built_from =
    STAMP_DIFFERS ? "commit 9a0f3c1, which says more" : "commit 77be204, of few words";
SPARED(static_object, {
  static const std::string own(100, ' ');
  spin(static_cast<long>(hidden(&own)->size()));
});

const long last_table[16] = {100, 101, 102, 103};
SPARED(last, spin(last_table[hidden(2)]));

thread_local long own_steps = 100 + more;
REACHED(thread_local_variable, spin(own_steps));

APART long steps_at_start() { return 100 + (START_DIFFERS == 1 ? 1 : 0); }

// As nvcc does, the start hands the GPU's code to a library.
[[gnu::section(".device_code")]] const char device_code[] = {1, START_DIFFERS == 2 ? 2 : 3, 0};
[[gnu::constructor]] void register_device_code() { setenv("DEVICE_CODE", hidden(device_code), 1); }

int main(int count, char** words) {
  std::fprintf(stderr, "Built from %s\n",
               hidden(STAMP_DIFFERS ? "9a0f3c1 on 2031-02-03" : "77be204 on 2030-11-30"));
  benchmark::RegisterBenchmark("spared/captured",
                               [steps = steps_at_start()](benchmark::State& state) {
                                 for ([[maybe_unused]] auto _ : state) spin(steps);
                               });
  benchmark::Initialize(&count, words);
  benchmark::RunSpecifiedBenchmarks();
}

// NOLINTEND(*-non-const-global-variables, *-c-arrays)
