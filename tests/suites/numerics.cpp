// A numerics maintainer's families. Two builds differ by these variables:
//   SERIAL=1      no variant uses threads
//   BYTES=N       the size of the blocks in `memory`
//   OVERLAP=1     `two-blocks` holds both at once
//   STEPS=N       the counters of `solve`
//   FAULT=x       a wrong declaration
//   HEARTBEAT=f   `spinning` counts in this file, which the other side watches
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <fstream>
#include <random>
#include <tare/suite.hpp>
#include <thread>

namespace {

using namespace tare::suite;

std::string text(const char* name) { return std::getenv(name) == nullptr ? "" : std::getenv(name); }
long setting(const char* name, long fallback) {
  return text(name).empty() ? fallback : std::stol(text(name));
}

int own_cores() {
  cpu_set_t cores{};
  sched_getaffinity(0, sizeof cores, &cores);
  return CPU_COUNT(&cores);
}

const int cores_at_the_start = own_cores();
const bool is_serial = setting("SERIAL", 0) != 0;

/// It counts in a register. Through memory, some CPUs run this loop at either of two speeds.
void work() {
  for (long k = 0; k != 100'000; ++k) k = opaque(k);
}

/// Every call fails unless it has all cores. A serial build still gets them, beside a threaded one.
void work_on_all_cores() {
  if (own_cores() != cores_at_the_start) throw std::runtime_error("pinned");
  work();
}

/// With CLOSED, each fixture logs its name, its core and how many cores it may use, as it ends.
struct Logged {
  ~Logged() {
    if (!text("CLOSED").empty())
      std::ofstream(text("CLOSED"), std::ios::app)
          << name << ' ' << sched_getcpu() << ' ' << own_cores() << '\n';
  }
  const char* name = "serial";
};

struct Nothing : Logged {};

struct Spawning : Logged {
  Spawning() { name = "spawned"; }
};

struct Restoring {
  static void restore() {
    for (int k = 0; k != 100; ++k) work();
  }
};

struct Counted {
  explicit Counted(const Point& point) : count(point.number("threads")) {}
  long count;
};

int on_threads(long count) {
  std::atomic<int> pinned = 0;
  std::vector<std::thread> threads;
  for (long k = 0; k != (is_serial ? 0 : count); ++k)
    threads.emplace_back([&] { work(), pinned += own_cores() == cores_at_the_start ? 0 : 1; });
  for (std::thread& thread : threads) thread.join();
  if (pinned != 0) throw std::runtime_error("a pinned worker");
  return 1;
}

/// Its worker spins for ever, and signs a shared page. A call fails if another process does so too.
struct Spinning {
  ~Spinning() {
    is_over = true;
    worker.join();
  }

  int call() const {
    *signature = 0;
    work();
    if (const int signer = *signature; signer != 0 && signer != process)
      throw std::runtime_error("the other side ran too");
    return 1;
  }

  int process = getpid();
  std::atomic<int>* signature = static_cast<std::atomic<int>*>(mmap(
      nullptr, 4, PROT_READ | PROT_WRITE, MAP_SHARED, open(text("HEARTBEAT").c_str(), O_RDWR), 0));
  std::atomic<bool> is_over = false;
  std::thread worker{[this] {
    while (!is_over) *signature = process;
  }};
};

void declare_threads(Suite& suite) {
  suite.family<Spawning>("threads/spawned")
      .reference("one", [](Spawning&) { return work(), 1; })
      .variant("two", [](Spawning&) {
        for (int k = 0; k != (is_serial ? 300 : 1); ++k) work_on_all_cores();
        return on_threads(2);
      });
  suite.family<Restoring>("threads/after-restore").reference("workers", [](Restoring&) {
    return on_threads(2);
  });
#ifdef _OPENMP
  suite.family<Nothing>("threads/openmp").reference("team", [](Nothing&) {
    int members = 0;
#pragma omp parallel reduction(+ : members)
    work(), members += own_cores() == cores_at_the_start ? 1 : 1000;
    if (members != cores_at_the_start) throw std::runtime_error("too small a team, or pinned");
    return members;
  });
#endif
  // The first calls have all cores, while tare looks for threads.
  suite.family<Nothing>("threads/none").reference("pinned", [](Nothing&) {
    static int calls = 0;
    if (++calls > 200 && own_cores() != 1) throw std::runtime_error("not pinned");
    return work(), 1;
  });
  suite.family<Spinning>("spinning").reference("alone", [](Spinning& f) { return f.call(); });
  suite.family<Counted>("scaling")
      .axis(Axis::threads({text("FAULT") == "threads" ? 3 : 1, 2, 1000}))
      .reference("naps", [](Counted& f) {
        std::this_thread::sleep_for(std::chrono::milliseconds(f.count == 1 ? 20 : 1));
        return on_threads(f.count - 1);
      });
}

struct Sums {
  void reset() { values.assign(1000, NAN); }
  Output output() const { return Output().elements("sums", values); }
  void fill(double error) {
    for (std::size_t k = 0; k != values.size(); ++k) values[k] = static_cast<double>(k);
    values[0] += 1e-13;
    values[700] += error;
  }

  std::vector<double> values;
};

void declare_rounding(Suite& suite, const char* name, double relative, double absolute) {
  suite.family<Sums>(name)
      .tolerance(relative, absolute)
      .reference("exact", [](Sums& f) { f.fill(0), f.values[0] = 0; })
      .variant("reordered", [](Sums& f) { f.fill(1e-10); })
      .variant("wrong", [](Sums& f) { f.fill(0.5); });
}

struct Blocks {
  int use(std::size_t size) const { return keep(std::vector<char>(size)), 1; }

  std::size_t bytes_each = setting("BYTES", 1000);
  bool overlap = setting("OVERLAP", 0) != 0;
  std::mt19937 random{std::random_device()()};
  std::vector<char> log;
  std::unique_ptr<char[]> cache;
};

void declare_memory(Suite& suite) {
  suite.family<Blocks>("memory")
      .reference("one-block", [](Blocks& f) { return f.use(f.bytes_each); })
      .variant("two-blocks",
               [](Blocks& f) {
                 std::vector<char> first(1000);
                 keep(first);
                 if (!f.overlap) first = std::vector<char>();
                 return f.use(1000);
               })
      .variant("reallocated",
               [](Blocks&) {
                 void* const block = opaque(std::realloc(opaque(std::calloc(10, 10)), 300));
                 return std::free(block), 1;
               })
      .variant("on-a-worker",
               [](Blocks& f) { return std::thread([&] { f.use(100'000); }).join(), 1; })
      .variant("cached", [](Blocks& f) {
        if (!f.cache) f.cache = std::make_unique<char[]>(f.bytes_each);
        return 1;
      });
  suite.family<Blocks>("varying")
      .reference("growing", [](Blocks& f) { return f.log.insert(f.log.end(), 24, 'x'), 1; })
      .variant("random", [](Blocks& f) { return f.use(f.bytes_each * (2 + f.random() % 9)); })
      .variant("seldom-large",
               [](Blocks& f) { return f.use(f.random() % 3000 == 0 ? 1 << 22 : 9); });
}

struct Solver : Logged {
  explicit Solver(const Point& point) : order(static_cast<double>(point.number("order"))) {}

  double flops() const { return text("FAULT") == "flops" ? -1 : 1000 * order; }
  double bytes() const { return 8 * order; }
  static int operations() { return 4; }
  std::vector<Suite::Counter> counters() const {
    return {{"steps", text("FAULT") == "value" ? NAN : steps, "iterations", Suite::Worse::higher},
            {text("FAULT") == "name" ? "steps" : "digits", steps, "", Suite::Worse::lower, 0.5},
            {"shown", steps}};
  }

  double order;
  double steps = 0;
};

/// A released suite may have members with these names that mean something else.
struct Namesakes : Logged {
  static std::string flops() { return "many"; }
  static int counters() { return 3; }
};

}  // namespace

void tare::suite::declare(Suite& suite) {
  declare_threads(suite);
  declare_rounding(suite, "rounding/exact", 0, 0);
  declare_rounding(suite, "rounding/relative", 1e-9, 0);
  declare_rounding(suite, "rounding/both", text("FAULT") == "tolerance" ? -1 : 1e-9, 1e-12);
  declare_memory(suite);
  suite.family<Solver>("solve")
      .axis(numbers("block", {4}))
      .axis(sizes("order", {10, 20}))
      .reference("newton", [](Solver& f) {
        static const long steps = setting("STEPS", 10);
        return work(), f.steps = static_cast<double>(steps);
      });
  suite.family<Namesakes>("namesakes").reference("call", [](Namesakes&) { return work(), 1; });
}
