// The library that the driver preloads into an unmodified Google Benchmark program, so that two of
// them can take turns on one core. protocol/turns.hpp has what it says to the driver.
//
// Apart from runners.cpp, it knows Google Benchmark only by what that asks of the C library, which
// is the same from version 1.7 on, whether it is linked statically or not:
//
//   a loop begins     pthread_cond_broadcast on its barrier, and then the timer starts
//   the timer starts  clock_gettime of the wall clock, and then of a CPU clock
//   the timer stops   the same again
//   a loop ends       pthread_cond_broadcast on the same barrier
//   a case ends       a write to the results file
//
// It must not need the C++ library, since the program may bring another version of that.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <ctime>

#include "protocol/turns.hpp"

#define TARE_STAND_IN extern "C" __attribute__((visibility("default")))

namespace tare::turns {

using protocol::turns::Event;
using protocol::turns::Loop;
using protocol::turns::Order;

/// The definition that this library's `Function` hides.
template <auto Function>
auto original(const char* name) {
  static void* found = nullptr;
  if (found == nullptr) found = dlsym(RTLD_NEXT, name);
  return reinterpret_cast<decltype(Function)>(found);
}

// connection.cpp

/// Whether the driver is listening. Until it is, every stand-in just passes its call on.
extern bool is_connected;
/// The driver's last one.
extern Order order;
/// Whether this is the thread that runs the cases.
extern thread_local constinit bool is_main_thread;

/// Tells the driver, and waits for its order.
void report(Event event, const Loop& loop = {});

// loops.cpp

bool is_in_loop();
/// For a case that ended without its loop being seen to end.
void forget_loop();

// runners.cpp

/// Gets each new block.
void look_for_runners(void* block, std::size_t size);
/// Whether the case after that of the last order can have its first loop set.
bool knows_next_runner();
// These carry out those parts of the last order.
void set_first_iterations();
void shorten_loops();

// clocks.cpp

/// The true reading of a clock, in nanoseconds.
std::int64_t read_clock(clockid_t clock);
/// The CPU time of all threads but this one, and of the child processes, up to the moment.
std::int64_t read_other_threads_clock();
/// How often this thread has read a wall clock since the last call, but for the timer's readings.
std::int64_t take_clock_readings();

/// From now on, this thread's clocks leave out so many more nanoseconds.
void hide_time(std::int64_t wall, std::int64_t cpu);
void stop_hiding_time();

/// In loops.cpp. Gets each reading of a CPU clock that directly follows one of the wall clock, and
/// returns what the program is to be told.
std::int64_t on_timer(std::int64_t cpu);

// allocations.cpp

/// Says that Google Benchmark's timer runs on this thread, or no longer does.
void count_allocations(bool timed);
/// Moves the counts so far into `loop`.
void take_allocations(Loop& loop);
/// Not where the program's own `malloc` or `new` comes first.
bool sees_every_allocation();

}  // namespace tare::turns
