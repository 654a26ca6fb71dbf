// The library that the driver preloads into a program whose framework it need not know.
// protocol/clocks.hpp has what the two share. It relies on one thing only: the program times its
// cases on its first thread, with the clocks of the C library. The driver checks that by itself.
//
// It must not need the C++ library, since the program may bring another version of that.
#pragma once

#include <sys/resource.h>

#include <ctime>

#include "protocol/clocks.hpp"

#define TARE_STAND_IN extern "C" __attribute__((visibility("default")))

namespace tare::clocks {

inline constexpr std::int64_t second = 1'000'000'000;

// stand_ins.cpp

/// Null unless the driver is listening.
extern constinit protocol::clocks::Shared* shared;
extern constinit int side;
extern constinit pid_t process;
extern thread_local constinit bool is_first_thread;
inline protocol::clocks::Side& own() { return shared->sides[side]; }

int programs_reading(clockid_t clock, timespec* time);
int kernels_reading(clockid_t clock, timespec* time);
/// The true reading, in nanoseconds.
std::int64_t read_clock(clockid_t clock);
/// By this thread. Its `ru_nvcsw` is how often it has waited.
rusage used_so_far();
/// Whether the driver follows the cases in what is written to this file.
bool is_followed(int file);

// The rest is for the first thread, just before it gets a reading.

/// In turns.cpp. The first time in a case, it waits for its turn.
void join_turns();
/// The clocks must never go back behind this reading.
void note_reading(clockid_t clock, std::int64_t nanoseconds);
/// In a forked child, which has no timer.
void forget_turns();

/// In activity.cpp.
void add_up_activity();

}  // namespace tare::clocks
