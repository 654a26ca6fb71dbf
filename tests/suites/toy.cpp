// Small families with faults on demand, for the tests that drive the real command line.
//   TOY_FROM=5    from this rank on, `sum` does twenty times its work
//   TOY_DROP=1    `sum` loses rank 6
//   TOY_NAME=x    `sum` is named `sumx`
//   TOY_STAR=1    the variant of `sum` is starred
// Each is a variable, or a line of the file toy.settings beside the executable.
#include <malloc.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <functional>
#include <tare/suite.hpp>
#include <thread>

/// In a library that the loader finds only through $ORIGIN.
long sum_up_to(long count);

namespace {

using namespace tare::suite;

std::string text_setting(const std::string& name) {
  std::ifstream file(std::filesystem::read_symlink("/proc/self/exe").parent_path() /
                     "toy.settings");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(name + "=")) return line.substr(name.size() + 1);
  }
  const char* const text = std::getenv(name.c_str());
  return text == nullptr ? "" : text;
}

long setting(const char* name, long fallback) {
  const std::string text = text_setting(name);
  return text.empty() ? fallback : std::stol(text);
}

struct Sum {
  explicit Sum(const Point& point)
      : count(point.number("count")),
        repeats(point.number("rank") >= setting("TOY_FROM", 9) ? 20 : 1) {}
  long count;
  int repeats;
};

struct Cell {
  void reset() { value = 0; }
  Output output() const { return Output().number("value", value); }
  int value = 0;
  int calls = 0;
};

struct Unreset {
  Output output() const { return Output().number("value", value); }
  int value = 0;
};

struct Broken : Cell {
  Broken() { throw std::runtime_error("no fixture today"); }
};

struct Known {
  static Output answer() { return Output().number("result", 42); }
};

struct Restored {
  void restore() {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    items = std::make_unique<std::vector<int>>(3);
  }
  std::unique_ptr<std::vector<int>> items;
};

struct Batch {
  static int operations() { return 10; }
};

int use(void* block) {
  keep(block);
  std::free(block);
  return 1;
}

void declare_faults(Suite& suite) {
  suite.family<Cell>("fault")
      .reference("raw", [](Cell& f) { f.value = 1; })
      .variant("fine", [](Cell& f) { f.value = 1; })
      .variant("crash", [](Cell&) { std::raise(SIGSEGV); })
      .variant("late-crash", [](Cell& f) { f.value = ++f.calls < 1000 ? 1 : std::raise(SIGABRT); })
      .variant("exit", [](Cell&) { _exit(std::fputs("last words\n", stderr) < 0 ? 1 : 0); })
      .variant("hang", [](Cell&) { fork(), pause(); })
      .variant("throw", [](Cell&) { throw std::runtime_error("thrown \x1b[2J\xff"); })
      .variant("wrong", [](Cell& f) { f.value = 2; })
      .variant("idle", [](Cell&) {})
      .variant("skip", [](Cell&) { throw Skip("not here"); })
      .variant("chatty", [](Cell& f) { f.value = std::printf("%100000s\n", "") > 0 ? 1 : 0; });
  suite.family<Cell>("fault/idle-reference")
      .reference("raw", [](Cell&) {})
      .variant("view", [](Cell&) {});
  suite.family<Unreset>("fault/no-reset")
      .reference("raw", [](Unreset& f) { f.value = 1; })
      .variant("view", [](Unreset&) {});
  suite.family<Broken>("fault/fixture").reference("raw", [](Broken& f) { f.value = 1; });
  suite.family<Known>("fault/known").reference("raw", [](Known&) { return 41; });
}

void declare_allocations(Suite& suite) {
  struct alignas(256) Wide {};
  suite.family<Batch>("allocate")
      .reference("none", [](Batch&) { return opaque(1); })
      .variant("malloc", [](Batch&) { return use(std::malloc(30)); })
      .variant("calloc", [](Batch&) { return use(std::calloc(3, 10)); })
      .variant("realloc", [](Batch&) { return use(std::realloc(opaque(std::malloc(10)), 20)); })
      .variant("aligned", [](Batch&) { return use(memalign(64, 30)); })
      .variant("posix",
               [](Batch&) {
                 void* block = nullptr;
                 return posix_memalign(&block, 64, 30) + use(block);
               })
      .variant("library", [](Batch&) { return use(strdup(opaque<const char*>("123456789"))); })
      .variant("new", [](Batch&) { return delete[] opaque(new char[30]), 1; })
      .variant("aligned-new", [](Batch&) { return delete opaque(new Wide), 1; });
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  auto sum = suite.family<Sum>("sum" + text_setting("TOY_NAME"));
  sum.axis(setting("TOY_DROP", 0) == 0 ? numbers("rank", {3, 4, 5, 6}) : numbers("rank", {3, 4, 5}))
      .axis(sizes("count", {1000}, {2000}, 100'000))
      .reference("raw", [](Sum& f) { return sum_up_to(f.count); });
  const auto view = [](Sum& f) {
    for (int k = 1; k < f.repeats; ++k) keep(sum_up_to(opaque(f.count)));
    return sum_up_to(f.count);
  };
  setting("TOY_STAR", 0) == 0 ? sum.variant("view", view) : sum.starred("view", view);

  suite.family<Restored>("restored").reference("pop", [](Restored& f) {
    if (f.items->size() != 3) throw std::logic_error("not restored");
    f.items->pop_back();
    return f.items->size();
  });

  // The value must survive the barriers, also when it is captured by reference afterwards.
  suite.family<Known>("barrier").reference("captured", [](Known&) {
    long n = 21;
    keep(n);
    n = opaque(n) * 2;
    keep(n);
    return std::function<long()>([&n] { return n; })();
  });

  // Stands for an instruction that the CPU has and Valgrind lacks, which then raises this signal.
  suite.family<Known>("exotic").reference("illegal-under-valgrind", [](Known&) {
    static const bool emulated = text_setting("LD_PRELOAD").find("vgpreload") != std::string::npos;
    return emulated ? std::raise(SIGILL) : opaque(42);
  });

  declare_faults(suite);
  declare_allocations(suite);
}
