// A suite that uses what moving a file could break, and logs where its parts lie.
//   PROBE_LOG=file   gets a line for each fixture: code, library code, stack, heap
//   PROBE_FILE=1     it ends at once unless its own file still has its section headers
//   PROBE_SLOW=1     it has a case of a second for each call
#include <elf.h>

#include <atomic>
#include <cstdlib>
#include <fstream>
#include <tare/suite.hpp>
#include <thread>

long sum_up_to(long count);
const void* place_of_library();
int use_everything_in_library();

namespace {

using namespace tare::suite;

bool is_set(const char* name) { return std::getenv(name) != nullptr; }

struct Logged {
  Logged() {
    if (const char* const log = std::getenv("PROBE_LOG")) {
      std::ofstream(log, std::ios::app)
          << reinterpret_cast<const void*>(&declare) << ' ' << place_of_library() << ' '
          << __builtin_frame_address(0) << ' ' << block.get() << '\n';
    }
    try {
      use_everything_in_library();
    } catch (const std::out_of_range&) {
      return;
    }
    throw std::logic_error("the library's exception was lost");
  }
  std::unique_ptr<const void, void (*)(const void*)> block{
      std::malloc(10'000), [](const void* made) { std::free(const_cast<void*>(made)); }};
};

/// Its thread allocates once, in the middle of the fixture's calls.
struct Background {
  ~Background() {
    calls = wake_at;
    calls.notify_one();
    thread.join();
  }
  long call() {
    if (++calls == wake_at) {
      calls.notify_one();
      done.wait(false);
    }
    return sum_up_to(20'000);
  }
  static constexpr long wake_at = 12;
  std::atomic<long> calls = 0;
  std::atomic<bool> done = false;
  std::thread thread{[this] {
    for (long seen = 0; seen < wake_at; seen = calls) calls.wait(seen);
    std::free(opaque(std::malloc(8)));
    done = true;
    done.notify_one();
  }};
};

struct Plain {};

int allocate() {
  struct alignas(256) Wide {};
  std::free(opaque(std::malloc(8)));
  delete opaque(new long);
  delete opaque(new Wide);
  return 1;
}

}  // namespace

void tare::suite::declare(Suite& suite) {
  Elf64_Ehdr header{};
  std::ifstream("/proc/self/exe").read(reinterpret_cast<char*>(&header), sizeof header);
  if (is_set("PROBE_FILE") && header.e_shnum == 0) throw std::runtime_error("damaged");

  suite.family<Logged>("placed").reference("run", [](Logged&) { return allocate(); });
  suite.family<Background>("background").reference("run", [](Background& f) { return f.call(); });
  suite.family<Plain>("worker").reference("run", [](Plain&) {
    std::thread(allocate).join();
    return 1;
  });
}
