// Gives every thread a timer, and takes a sample at each of its signals. The timers run on the wall
// clock, since those on a CPU clock fire only at the kernel's ticks.
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <ctime>

#include "protocol/older_glibc.hpp"
#include "sampler/sampler.hpp"

namespace tare::sampler {
namespace {

using namespace protocol::samples;

pthread_key_t end_of_thread;

thread_local bool has_own_timer = false;
thread_local timer_t timer;
thread_local Readings last;
thread_local std::uint32_t last_round = 0;

/// One signal at a time, so that the handler's own work is never part of a sample.
void await_next_sample() {
  const std::int64_t mean = shared->interval_nanoseconds;
  const itimerspec once{{}, {0, mean / 2 + static_cast<long>(random_below(mean))}};
  last_round = shared->round;
  last = take_readings();
  timer_settime(timer, 0, &once, nullptr);
}

void take_sample(const ucontext_t& context, bool met_denormals) {
  const Readings now = take_readings();
  const auto since = [&](int event) { return now.events[event] - last.events[event]; };
  const bool has_waited = since(context_switches) != 0;
  const bool is_in_call = is_at_system_call(context);
  if (has_waited && is_in_call && protocol::thread_id() != getpid())
    return;  // An idle worker costs nothing.
  Sample* const sample = new_sample();
  if (sample == nullptr) return;
  sample->is_in_system_call = is_in_call;
  sample->is_waiting = has_waited && (is_in_call || waits::is_after_wait);
  sample->met_denormals = met_denormals;
  for (int event = 0; event != event_count; ++event) sample->events[event] = since(event);
  // The signal has broken into that wait, which then counts twice.
  if (sample->is_waiting && !waits::is_after_wait) --sample->events[context_switches];

  std::int64_t spent = has_waited ? now.wall - last.wall : now.cpu - last.cpu;
  // Only the kernel's work can delay the signal. Any other delay is a virtual machine's host.
  if (!has_waited && !is_in_call && since(page_faults) == 0)
    spent = std::min(spent, 2 * shared->interval_nanoseconds);
  sample->seconds = static_cast<double>(spent) * 1e-9;
  add_stack(*sample, true);
}

void on_signal(int, siginfo_t*, void* interrupted) {
  if (!has_own_timer) return;
  const int saved = errno;
  auto& context = *static_cast<ucontext_t*>(interrupted);
  const bool met_denormals = take_denormal_flag(context);
  if (is_timed() && !is_sampling && last_round == shared->round)
    take_sample(context, met_denormals);
  await_next_sample();
  errno = saved;
}

void start_timer() {
  sigevent alarm{};
  alarm.sigev_notify = SIGEV_THREAD_ID;
  alarm.sigev_signo = sample_signal;
  alarm._sigev_un._tid = protocol::thread_id();
  has_own_timer = timer_create(CLOCK_MONOTONIC, &alarm, &timer) == 0;
  if (!has_own_timer) return;
  open_counters();
  pthread_setspecific(end_of_thread, &timer);
  await_next_sample();
  waits::mask_signal(SIG_UNBLOCK);  // Many pools start their threads with all signals blocked.
}

void stop_timer(void*) {
  has_own_timer = false;
  timer_delete(timer);
  close_counters();
}

[[gnu::constructor]] void start_sampling() {
  if (shared != nullptr) return;
  connect();
  if (shared == nullptr) return;
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(sample_signal, &action, nullptr);
  pthread_key_create(&end_of_thread, stop_timer);
  pthread_atfork(nullptr, nullptr, start_timer);
  start_timer();
}

struct ThreadStart {
  void* (*function)(void*);
  void* argument;
};

void* start_thread(void* block) {
  const ThreadStart start = *static_cast<ThreadStart*>(block);
  std::free(block);
  start_timer();
  return start.function(start.argument);
}

}  // namespace

}  // namespace tare::sampler

int tare::waits::held_signal() { return sampler::sample_signal; }

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
TARE_STAND_IN int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                 void* (*function)(void*), void* argument) noexcept {
  using namespace tare::sampler;
  const auto create =
      reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  // A library's constructor may start a pool before this library's has run.
  if (shared == nullptr) start_sampling();
  if (shared == nullptr) return create(thread, attributes, function, argument);
  is_sampling = true;  // This allocation is not the program's.
  auto* const start = static_cast<ThreadStart*>(std::malloc(sizeof(ThreadStart)));
  is_sampling = false;
  if (start == nullptr) return EAGAIN;
  *start = {function, argument};
  const int failure = create(thread, attributes, start_thread, start);
  if (failure != 0) std::free(start);
  return failure;
}
