// The library that the driver preloads to learn where a program's time goes. Each thread has a
// timer, whose signal notes the thread's stack. That needs no hardware counter and no permission.
// protocol/samples.hpp has what it notes.
//
// It must not need the C++ library, since the program may bring another version of that. All that
// the signal's handler calls must be safe there, and so takes no lock and allocates nothing.
#pragma once

#include <dlfcn.h>
#include <ucontext.h>

#include <csignal>

#include "protocol/samples.hpp"
#include "waits/waits.hpp"

#define TARE_STAND_IN extern "C" __attribute__((visibility("default")))

namespace tare::sampler {

using protocol::samples::Sample;

/// It is ignored by default, so it does no harm to a program that resets its handlers.
inline constexpr int sample_signal = SIGURG;

// samples.cpp

/// Null unless the driver is listening.
extern constinit protocol::samples::Shared* shared;
/// The thread is taking a sample already.
extern thread_local constinit volatile bool is_sampling;

void connect();
inline bool is_timed() { return shared != nullptr && shared->is_timed; }
/// A number below `limit`, so that samples do not keep step with a loop.
std::uint64_t random_below(std::uint64_t limit);
/// Null if there is no more room.
Sample* new_sample();

// unwinding.cpp

/// It would otherwise do that on its first use, which a handler must not.
void prepare_unwinder();
/// Completes a sample. In a handler, the stack is that of the code which the signal interrupted.
void add_stack(Sample& sample, bool is_in_handler);

// readings.cpp

/// A thread's clocks and counters so far.
struct Readings {
  std::int64_t wall = 0;
  std::int64_t cpu = 0;
  std::array<std::uint64_t, protocol::samples::event_count> events = {};
};

void open_counters();
void close_counters();
Readings take_readings();

// These two know some processors, and say no on others.
bool is_at_system_call(const ucontext_t& context);
/// Whether the thread has computed with a denormal number since the last call.
bool take_denormal_flag(ucontext_t& context);

}  // namespace tare::sampler
