// Follows Google Benchmark's loops, and ends each turn with a timer's signal.
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <cmath>
#include <csignal>

#include "protocol/older_glibc.hpp"
#include "turns/turns.hpp"

namespace tare::turns {
namespace {

/// The main thread's clocks.
struct Clocks {
  static Clocks now() { return {read_clock(CLOCK_MONOTONIC), read_clock(CLOCK_THREAD_CPUTIME_ID)}; }

  std::int64_t wall = 0;
  std::int64_t cpu = 0;
};

// Only declared threads share these, and Google Benchmark's barrier orders all but their sums.
std::atomic<const void*> last_broadcast_of_any = nullptr;
std::atomic<const void*> barrier = nullptr;  ///< Null between loops.
std::atomic<std::int64_t> timed_nanoseconds = 0;
Loop loop;
std::int64_t others_at_start = 0;
Clocks loop_start;
Clocks turn_start;
long waits_at_turn_start = 0;
volatile bool takes_turns = false;
timer_t alarm_clock;

thread_local const void* last_broadcast = nullptr;
thread_local bool is_timing = false;
thread_local std::int64_t timer_start = 0;

int turn_signal() { return SIGRTMAX - 4; }

double seconds(std::int64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; }

long waits() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

void begin_turn() {
  waits_at_turn_start = waits();
  // The signal would cut a sleep short, so a loop that has waited gets no more.
  if (takes_turns && loop.waits == 0) {
    const itimerspec once{{}, {0, static_cast<long>(order.turn_seconds * 1e9)}};
    timer_settime(alarm_clock, 0, &once, nullptr);
  }
  turn_start = Clocks::now();
}

Clocks end_turn() {
  const Clocks end = Clocks::now();
  loop.wall_seconds += seconds(end.wall - turn_start.wall);
  loop.own_seconds += seconds(end.cpu - turn_start.cpu);
  loop.waits += waits() - waits_at_turn_start;
  return end;
}

void wait_for_turn(Event event, const Clocks& since) {
  report(event);
  begin_turn();
  hide_time(turn_start.wall - since.wall, turn_start.cpu - since.cpu);
}

void on_signal(int) {
  if (takes_turns) wait_for_turn(Event::turn_over, end_turn());
}

void begin_taking_turns() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(turn_signal(), &action, nullptr);
  sigevent alarm{};
  alarm.sigev_notify = SIGEV_THREAD_ID;
  alarm.sigev_signo = turn_signal();
  alarm._sigev_un._tid = protocol::thread_id();
  takes_turns = timer_create(CLOCK_MONOTONIC, &alarm, &alarm_clock) == 0;

  sigset_t only_this;
  sigemptyset(&only_this);
  sigaddset(&only_this, turn_signal());
  pthread_sigmask(SIG_BLOCK, &only_this, nullptr);
  wait_for_turn(Event::loop_begins, loop_start);
  pthread_sigmask(SIG_UNBLOCK, &only_this, nullptr);
}

void begin_loop(const void* its_barrier) {
  loop = {};
  barrier = its_barrier;
  others_at_start = read_other_threads_clock();
  take_clock_readings();
  loop_start = Clocks::now();
  order.turn_seconds > 0 ? begin_taking_turns() : begin_turn();
}

void stop_taking_turns() {
  if (!takes_turns) return;
  takes_turns = false;
  timer_delete(alarm_clock);
}

/// With declared threads, the last of them to finish gets here, and only the sums mean anything.
void end_loop() {
  stop_taking_turns();
  if (!order.declared_threads) {
    end_turn();
    loop.clock_readings = take_clock_readings();
    loop.other_seconds = seconds(read_other_threads_clock() - others_at_start);
  }
  loop.timed_seconds = seconds(timed_nanoseconds);
  take_allocations(loop);
  forget_loop();
  report(Event::loop_ended, loop);
}

/// The answer to Google Benchmark's rounding of the next loop's iterations.
bool is_asked(double value) {
  return order.asked != 0 && std::abs(value / order.asked - 1) < 1e-7 && is_main_thread;
}

}  // namespace

bool is_in_loop() { return barrier != nullptr; }

void forget_loop() {
  stop_taking_turns();
  stop_hiding_time();
  if (is_timing) count_allocations(is_timing = false);
  Loop dropped;
  take_allocations(dropped);
  barrier = last_broadcast_of_any = last_broadcast = nullptr;
  timed_nanoseconds = 0;
}

std::int64_t on_timer(std::int64_t cpu) {
  if (!is_main_thread && !order.declared_threads) return cpu;
  if (is_main_thread && barrier == nullptr) {
    const void* const candidate =
        order.declared_threads ? last_broadcast_of_any.load() : last_broadcast;
    if (candidate == nullptr) return cpu;
    begin_loop(candidate);
  }
  count_allocations(is_timing = !is_timing);
  if (is_timing) return timer_start = cpu;
  const bool is_first = timed_nanoseconds.fetch_add(cpu - timer_start) == 0;
  if (order.claimed_nanoseconds == 0) return cpu;
  return timer_start + (is_first ? order.claimed_nanoseconds : 0);
}

}  // namespace tare::turns

TARE_STAND_IN int pthread_cond_broadcast(pthread_cond_t* condition) noexcept {
  using namespace tare::turns;
  // Before glibc 2.36, dlsym gives the version from before 2003, which has another layout.
  static void* found = nullptr;
  if (found == nullptr) found = dlvsym(RTLD_NEXT, "pthread_cond_broadcast", "GLIBC_2.3.2");
  if (found == nullptr) found = dlsym(RTLD_NEXT, "pthread_cond_broadcast");
  if (is_connected && condition == barrier) {
    end_loop();
  } else if (is_connected) {
    last_broadcast = condition;
    if (order.declared_threads) last_broadcast_of_any = condition;
  }
  return reinterpret_cast<decltype(&pthread_cond_broadcast)>(found)(condition);
}

TARE_STAND_IN long lround(double value) noexcept {
  using namespace tare::turns;
  return is_asked(value) ? order.iterations : static_cast<long>(std::round(value));
}

TARE_STAND_IN long long llround(double value) noexcept {
  using namespace tare::turns;
  return is_asked(value) ? order.iterations : static_cast<long long>(std::round(value));
}
