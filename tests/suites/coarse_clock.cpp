// Preloaded into a program, this makes its CPU clocks tick every 10 ms, as gVisor's do.
#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (clock < 0 || clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID)
    time->tv_nsec -= time->tv_nsec % 10'000'000;
  return result;
}
