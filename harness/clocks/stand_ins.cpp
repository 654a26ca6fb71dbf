// The clocks that the program sees.
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "clocks/clocks.hpp"
#include "protocol/older_glibc.hpp"

namespace tare::clocks {

constinit protocol::clocks::Shared* shared = nullptr;
constinit int side = 0;
constinit pid_t process = 0;
thread_local constinit bool is_first_thread = false;

namespace {

using protocol::clocks::Mode;

void begin_process() {
  process = getpid();
  is_first_thread = true;
  forget_turns();
}

[[gnu::constructor]] void connect() {
  const char* const text = std::getenv(protocol::clocks::variable);
  const int file = text == nullptr ? -1 : open(text + 2, O_RDWR | O_CLOEXEC);
  if (file < 0) return;
  void* const memory = mmap(nullptr, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return;
  side = text[0] == '1' ? 1 : 0;
  shared = static_cast<protocol::clocks::Shared*>(memory);
  begin_process();
  pthread_atfork(nullptr, nullptr, begin_process);
  // The driver must see each case's line when it is printed, and also before a crash.
  if (is_followed(STDOUT_FILENO)) setvbuf(stdout, nullptr, _IOLBF, 0);
}

bool is_cpu_clock(clockid_t clock) {
  return clock < 0 || clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID;
}

}  // namespace

int programs_reading(clockid_t clock, timespec* time) {
  if (shared == nullptr || shared->mode == Mode::plain) return kernels_reading(clock, time);
  if (is_first_thread) {
    const int saved = errno;
    shared->mode == Mode::watched ? add_up_activity() : join_turns();
    errno = saved;
  }
  if (is_cpu_clock(clock)) return kernels_reading(clock, time);
  // If a turn ends in the middle of this, it is read again.
  std::int64_t reading = 0;
  for (std::int64_t hidden = -1; hidden != own().hidden;) {
    hidden = own().hidden;
    if (const int failure = kernels_reading(clock, time)) return failure;
    reading = time->tv_sec * second + time->tv_nsec;
    if (is_first_thread) note_reading(clock, reading);
    reading -= hidden;
  }
  *time = {reading / second, reading % second};
  return 0;
}

int kernels_reading(clockid_t clock, timespec* time) {
  static void* found = nullptr;
  if (found == nullptr) found = dlsym(RTLD_NEXT, "clock_gettime");
  return reinterpret_cast<decltype(&clock_gettime)>(found)(clock, time);
}

std::int64_t read_clock(clockid_t clock) {
  timespec time{};
  kernels_reading(clock, &time);
  return time.tv_sec * second + time.tv_nsec;
}

bool is_followed(int file) {
  struct stat status {};
  return fstat(file, &status) == 0 && status.st_ino == own().followed_pipe;
}

rusage used_so_far() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage;
}

}  // namespace tare::clocks

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TARE_STAND_IN int clock_gettime(clockid_t clock, timespec* time) noexcept {
  return tare::clocks::programs_reading(clock, time);
}

TARE_STAND_IN int gettimeofday(timeval* time, tare::protocol::TimeZone zone) noexcept {
  if (zone != nullptr) syscall(SYS_gettimeofday, nullptr, zone);
  timespec now{};
  tare::clocks::programs_reading(CLOCK_REALTIME, &now);
  timeval* volatile place = time;  // The header says that it is never null, and it may be.
  if (place != nullptr) *place = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

TARE_STAND_IN int timespec_get(timespec* time, int base) noexcept {
  return base == TIME_UTC && tare::clocks::programs_reading(CLOCK_REALTIME, time) == 0 ? base : 0;
}

TARE_STAND_IN clock_t clock() noexcept {
  timespec used{};
  tare::clocks::programs_reading(CLOCK_PROCESS_CPUTIME_ID, &used);
  return used.tv_sec * CLOCKS_PER_SEC + used.tv_nsec / (tare::clocks::second / CLOCKS_PER_SEC);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
