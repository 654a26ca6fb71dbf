// Ends each turn with a timer's signal, and hides the time until the next.
#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <optional>

#include "clocks/clocks.hpp"
#include "waits/waits.hpp"

int tare::waits::held_signal() { return SIGRTMAX - 4; }

namespace tare::clocks {
namespace {

volatile bool has_joined = false;
bool has_timer = false;
timer_t timer;
cpu_set_t own_cores;

std::int64_t wall_at_start = 0;
std::int64_t cpu_at_start = 0;
long waits_at_start = 0;
volatile clockid_t last_clock = CLOCK_MONOTONIC;
volatile std::int64_t last_reading = 0;
std::atomic<int> readings_in_turn = 0;

const protocol::clocks::Side& other() { return shared->sides[1 - side]; }
bool is_trial() { return shared->pause_nanoseconds != 0; }

/// Waits for the next turn, and hides all the time `since`.
void begin_turn(std::optional<std::int64_t> since) {
  while (shared->whose_turn != side && !other().is_done)
    syscall(SYS_futex, &shared->whose_turn, FUTEX_WAIT, 1 - side, nullptr, nullptr, 0);
  waits_at_start = used_so_far().ru_nvcsw;
  const itimerspec once{{}, {0, shared->turn_nanoseconds}};
  timer_settime(timer, 0, &once, nullptr);
  cpu_at_start = read_clock(CLOCK_THREAD_CPUTIME_ID);
  wall_at_start = read_clock(CLOCK_MONOTONIC);
  if (since) own().hidden += wall_at_start - *since;
}

/// The time in which some third program had the core. The timer runs on meanwhile, so its signal
/// comes as soon as the core is back, before the program can read a clock.
std::int64_t time_taken_away(std::int64_t now) {
  if (!shared->has_fine_cpu_clock) return 0;
  const std::int64_t unseen = read_clock(last_clock) - last_reading;
  const std::int64_t worked = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start;
  if (used_so_far().ru_nvcsw != waits_at_start) return 0;
  return std::max<std::int64_t>(0, std::min(now - wall_at_start - worked, unseen - 1000));
}

/// In a trial. A program that spins on a clock may be calibrating another against it, and time that
/// is hidden there would cancel the pauses in its cases. Or it may be timing, so this holds for one
/// side only. A single pause there is enough, so a spin counts from its first reading, and until
/// two turns have done some work without it: a neighbour or a virtual machine may take all of one.
bool may_be_calibrating(std::int64_t now) {
  constexpr int spinning = 20;
  constexpr std::int64_t too_little_to_tell = 50'000;
  static int turns_to_tell = 0;
  const std::int64_t worked = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_at_start;
  const std::int64_t idle = shared->has_fine_cpu_clock ? now - wall_at_start - worked : 0;
  const int readings = readings_in_turn.exchange(0);
  if (readings > spinning) {
    turns_to_tell = 2;
  } else if (turns_to_tell != 0 && worked >= too_little_to_tell) {
    --turns_to_tell;
  }
  const bool has_just_read =
      readings != 0 && read_clock(last_clock) - last_reading - idle < too_little_to_tell;
  return side == 0 && (turns_to_tell != 0 || has_just_read);
}

void leave_turns() {
  has_joined = false;
  sched_setaffinity(0, sizeof own_cores, &own_cores);
  if (own().owner != process) return;
  own().hidden = 0;
  shared->give_turn(1 - side);
}

void end_turn(int) {
  const std::int64_t now = read_clock(CLOCK_MONOTONIC);
  const int saved = errno;
  if (own().owner != process || !own().is_in_case) {
    leave_turns();
  } else if (is_trial() && may_be_calibrating(now)) {
    ++own().turns;
    begin_turn(std::nullopt);
  } else {
    const std::int64_t since = now - time_taken_away(now);
    const timespec pause{0, shared->pause_nanoseconds};
    const bool goes_on = is_trial() && ++own().turns <= shared->turns_before_pauses;
    if (is_trial() && !goes_on) syscall(SYS_ppoll, nullptr, 0, &pause, nullptr, 0);
    if (!goes_on && !other().is_done && own().progress >= other().progress)
      shared->give_turn(1 - side);
    begin_turn(since);
  }
  errno = saved;
}

bool make_timer() {
  struct sigaction action {};
  action.sa_handler = end_turn;
  action.sa_flags = SA_RESTART;
  sigaction(waits::held_signal(), &action, nullptr);
  sigevent alarm{};
  alarm.sigev_notify = SIGEV_THREAD_ID;
  alarm.sigev_signo = waits::held_signal();
  alarm._sigev_un._tid = process;
  return timer_create(CLOCK_MONOTONIC, &alarm, &timer) == 0;
}

}  // namespace

void join_turns() {
  if (has_joined || !own().is_in_case) return;
  const std::int64_t now = read_clock(CLOCK_MONOTONIC);
  has_timer = has_timer || make_timer();
  has_joined = true;
  own().owner = process;
  sched_getaffinity(0, sizeof own_cores, &own_cores);
  cpu_set_t one{};
  CPU_SET(shared->core, &one);
  sched_setaffinity(0, sizeof one, &one);
  waits::mask_signal(SIG_BLOCK);
  if (has_timer) begin_turn(now);
  waits::mask_signal(SIG_UNBLOCK);
}

void note_reading(clockid_t clock, std::int64_t nanoseconds) {
  if (is_trial()) ++readings_in_turn;
  last_reading = INT64_MAX;  // In case a turn ends between the next two.
  last_clock = clock;
  last_reading = nanoseconds;
}

void forget_turns() {
  if (has_joined) sched_setaffinity(0, sizeof own_cores, &own_cores);
  has_joined = has_timer = false;
}

}  // namespace tare::clocks
