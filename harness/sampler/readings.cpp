// What the kernel and the processor can tell of a thread.
#include <linux/perf_event.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>
#include <ctime>
#include <utility>

#include "sampler/sampler.hpp"

namespace tare::sampler {
namespace {

using namespace protocol::samples;

struct HardwareCounter {
  Event event;
  std::uint32_t type;
  std::uint64_t config;
};

constexpr std::array<HardwareCounter, 3> hardware_counters = {
    {{cache_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
     {branch_misses, PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
     {tlb_misses, PERF_TYPE_HW_CACHE,
      PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_RESULT_MISS << 16}}};

/// A descriptor with the number that the kernel has for its counter. The program may close any
/// descriptor, and then get the same one for a file of its own.
struct OpenCounter {
  bool is_open() const {
    std::uint64_t found = 0;
    return descriptor >= 0 && syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &found) == 0 &&
           found == id;
  }

  int descriptor = -1;
  std::uint64_t id = 0;
};

thread_local std::array<OpenCounter, hardware_counters.size()> counters;

/// Not through the C library, where `turns/` would take it for Google Benchmark's timer.
std::int64_t nanoseconds_on(clockid_t clock) {
  timespec time{};
  syscall(SYS_clock_gettime, clock, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

/// Whether `instruction` comes just before or at `place`, as far as the page of that shows. A call
/// that is to be restarted has yet to be made.
template <std::size_t Size>
bool is_around(std::uint64_t place, const std::array<unsigned char, Size>& instruction) {
  const std::uint64_t in_page = place % 4096;
  const auto is_at = [&](std::uint64_t address) {
    // NOLINTNEXTLINE(*-int-to-ptr)
    return std::memcmp(reinterpret_cast<const void*>(address), instruction.data(), Size) == 0;
  };
  return (in_page >= Size && is_at(place - Size)) || (in_page + Size <= 4096 && is_at(place));
}

}  // namespace

void open_counters() {
  close_counters();  // After a fork, they are still the parent's.
  for (std::size_t k = 0; k != counters.size(); ++k) {
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = hardware_counters[k].type;
    wanted.config = hardware_counters[k].config;
    wanted.exclude_kernel = wanted.exclude_hv = 1;
    auto& [descriptor, id] = counters[k];
    descriptor =
        static_cast<int>(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
    if (descriptor >= 0) syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &id);
  }
}

void close_counters() {
  for (OpenCounter& counter : counters) {
    if (counter.is_open()) close(std::exchange(counter.descriptor, -1));
  }
}

Readings take_readings() {
  Readings now;
  for (std::size_t k = 0; k != counters.size(); ++k) {
    std::uint64_t& count = now.events[hardware_counters[k].event];
    if (counters[k].is_open() && read(counters[k].descriptor, &count, sizeof count) < 0) count = 0;
  }
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  now.events[page_faults] = usage.ru_minflt + usage.ru_majflt;
  now.events[context_switches] = usage.ru_nvcsw;
  now.wall = nanoseconds_on(CLOCK_MONOTONIC);
  now.cpu = nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
  return now;
}

bool is_at_system_call([[maybe_unused]] const ucontext_t& context) {
#ifdef __x86_64__
  return is_around<2>(context.uc_mcontext.gregs[REG_RIP], {0x0f, 0x05});
#elif defined(__aarch64__)
  return is_around<4>(context.uc_mcontext.pc, {0x01, 0x00, 0x00, 0xd4});
#else
  return false;
#endif
}

bool take_denormal_flag([[maybe_unused]] ucontext_t& context) {
#ifdef __x86_64__
  constexpr std::uint32_t denormal_operand = 2;  // No function of <fenv.h> tests this flag.
  if (context.uc_mcontext.fpregs == nullptr) return false;
  auto& status = context.uc_mcontext.fpregs->mxcsr;
  return (std::exchange(status, status & ~denormal_operand) & denormal_operand) != 0;
#else
  return false;
#endif
}

}  // namespace tare::sampler
