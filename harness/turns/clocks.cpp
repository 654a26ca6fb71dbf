// The clocks that the program sees. While a loop takes turns, they stand still during the other
// program's, so that the times, rates and counters that it works out itself stay right.
#include <sys/time.h>

#include <cstdlib>
#include <utility>

#include "protocol/cpu_clock.hpp"
#include "protocol/older_glibc.hpp"
#include "turns/turns.hpp"

namespace tare::turns {
namespace {

constexpr std::int64_t second = 1'000'000'000;

// A signal handler changes these, between any two instructions of the same thread.
thread_local volatile std::int64_t hidden_wall = 0;
thread_local volatile std::int64_t hidden_cpu = 0;

thread_local bool last_read_wall = false;
thread_local std::int64_t wall_readings = 0;

bool is_cpu_clock(clockid_t clock) {
  return clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID;
}

int kernels_reading(clockid_t clock, timespec* time) {
  return original<clock_gettime>("clock_gettime")(clock, time);
}

bool has_coarse_cpu_clock = false;

__attribute__((constructor)) void study_cpu_clock() {
  has_coarse_cpu_clock = protocol::cpu_clock_tick(kernels_reading) != 0;
}

/// A CPU clock that ticks less often than a loop lasts would read 0 for most loops.
int true_reading(clockid_t clock, timespec* time) {
  const bool stands_in = has_coarse_cpu_clock && order.only_computes && is_cpu_clock(clock);
  return kernels_reading(stands_in ? CLOCK_MONOTONIC : clock, time);
}

std::int64_t nanoseconds_of(const timespec& time) { return time.tv_sec * second + time.tv_nsec; }

}  // namespace

std::int64_t read_clock(clockid_t clock) {
  timespec time{};
  true_reading(clock, &time);
  return nanoseconds_of(time);
}

std::int64_t read_other_threads_clock() { return protocol::nanoseconds_of_others(kernels_reading); }

std::int64_t take_clock_readings() { return std::exchange(wall_readings, 0); }

void hide_time(std::int64_t wall, std::int64_t cpu) {
  hidden_wall = hidden_wall + wall;
  hidden_cpu = hidden_cpu + cpu;
}

void stop_hiding_time() {
  hidden_wall = 0;
  hidden_cpu = 0;
}

}  // namespace tare::turns

TARE_STAND_IN int clock_gettime(clockid_t clock, timespec* time) noexcept {
  using namespace tare::turns;
  if (!is_connected) return true_reading(clock, time);
  const bool is_cpu = is_cpu_clock(clock);
  const bool is_timer = std::exchange(last_read_wall, !is_cpu) && is_cpu;
  const bool is_wall =
      clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_REALTIME;
  wall_readings += is_wall ? 1 : is_timer ? -1 : 0;
  if (!is_timer && (hidden_wall == 0 || !(is_cpu || is_wall))) return true_reading(clock, time);

  // If a turn ends in the middle of this, it is read again.
  std::int64_t reading = 0;
  for (std::int64_t before = -1; before != hidden_wall;) {
    before = hidden_wall;
    if (const int failure = true_reading(clock, time)) return failure;
    reading = nanoseconds_of(*time) - (is_cpu ? hidden_cpu : before);
  }
  if (is_timer) reading = on_timer(reading);
  *time = {reading / second, reading % second};
  return 0;
}

TARE_STAND_IN int gettimeofday(timeval* time, tare::protocol::TimeZone zone) noexcept {
  using namespace tare::turns;
  if (!is_connected || zone != nullptr) return original<gettimeofday>("gettimeofday")(time, zone);
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}
