// How fine the kernel's CPU clocks are. The driver, the suites and the preloaded library all ask.
#pragma once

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

}  // namespace tare::protocol
