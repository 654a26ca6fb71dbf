// What the driver, the suites and the preloaded libraries all ask of the kernel's CPU clocks.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "protocol/older_glibc.hpp"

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

/// The CPU time of all threads but the caller's, and of the child processes, up to the moment.
inline long long nanoseconds_of_others(int (*read)(clockid_t, timespec*)) {
  const auto reading = [&](clockid_t clock) {
    timespec time{};
    read(clock, &time);
    return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
  };
  // The kernel adds the time of a running thread only at its ticks, or when that thread's own clock
  // is read. The number of that clock is what pthread_getcpuclockid would give.
  if (DIR* const threads = has_one_thread() ? nullptr : opendir("/proc/self/task")) {
    while (const dirent* const thread = readdir(threads))
      reading(-8 * (std::atoi(thread->d_name) + 1) + 6);
    closedir(threads);
  }
  long long total = reading(CLOCK_PROCESS_CPUTIME_ID);
  total -= reading(CLOCK_THREAD_CPUTIME_ID);
  rusage ended{};
  getrusage(RUSAGE_CHILDREN, &ended);
  for (const timeval& time : {ended.ru_utime, ended.ru_stime})
    total += time.tv_sec * 1'000'000'000LL + time.tv_usec * 1000;
  return total + nanoseconds_of_children(getpid(), read);
}

}  // namespace tare::protocol
