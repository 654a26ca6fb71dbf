// What the driver, the suites and the preloaded library all ask of the kernel's CPU clocks.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace tare::protocol {

/// Some sandboxes, such as gVisor, advance the CPU clocks only this often, in seconds.
inline constexpr double coarse_tick = 0.01;

/// 0 for a clock that moves between any two readings, and else `coarse_tick`. clock_getres cannot
/// tell them apart. `read` is clock_gettime.
inline double cpu_clock_tick(int (*read)(clockid_t, timespec*) = clock_gettime) {
  int moves = 0;
  timespec last{};
  for (int reading = 0; reading != 64; ++reading) {
    timespec now{};
    read(CLOCK_THREAD_CPUTIME_ID, &now);
    moves += now.tv_nsec != last.tv_nsec ? 1 : 0;
    last = now;
  }
  return moves > 3 ? 0 : coarse_tick;
}

/// The CPU time of the processes that this one's first thread has started and not yet waited for.
inline long long nanoseconds_of_children(pid_t process,
                                         int (*read)(clockid_t, timespec*) = clock_gettime) {
  std::array<char, 4096> text{};
  std::snprintf(text.data(), text.size(), "/proc/%d/task/%d/children", process, process);
  const int list = open(text.data(), O_RDONLY | O_CLOEXEC);
  const ssize_t size = ::read(list, text.data(), text.size() - 1);
  close(list);
  text[size > 0 ? static_cast<std::size_t>(size) : 0] = '\0';
  long long total = 0;
  char* rest = text.data();
  while (const auto child = static_cast<pid_t>(std::strtol(rest, &rest, 10))) {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(child, &clock) == 0 && read(clock, &used) == 0)
      total += used.tv_sec * 1'000'000'000LL + used.tv_nsec;
  }
  return total;
}

}  // namespace tare::protocol
