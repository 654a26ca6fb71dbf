// What the driver says to the library in `turns/`, which it preloads into Google Benchmark
// programs. The library stops the program at each event, sends a report, and waits for an order.
// Both ends are built together, so the messages are plain structs.
//
// A loop is one run of a case's `for (auto _ : state)`. Google Benchmark calls a case's function
// again and again with more iterations, and reports the first loop that is long enough.
#pragma once

#include <sys/types.h>

#include <cstdint>

namespace tare::protocol::turns {

inline constexpr int socket_descriptor = 3;

/// Holds the inode of the socket and that of the results file, with a colon between them. The
/// library wakes only in the process that has the one and writes the other.
inline constexpr const char* variable = "TARE_TURNS";

enum class Event {
  wrote,        ///< To its results file: at its start, after each case, and at its end.
  loop_begins,  ///< Only if the order asked for turns.
  turn_over,
  loop_ended,
};

/// Totals over one loop.
struct Loop {
  double timed_seconds = 0;  ///< Of CPU time, without that between PauseTiming and ResumeTiming.
  double wall_seconds = 0;   ///< With those pauses, and without the other program's turns.
  double own_seconds = 0;    ///< Likewise, of CPU time.
  double other_seconds = 0;  ///< The CPU time of the other threads, and of child processes.
  std::int64_t waits = 0;    ///< How often it gave up its core, as to sleep.
  std::int64_t clock_readings = 0;  ///< The case's own, of the clocks that can stand still.
  std::uint64_t allocations = 0;
  std::uint64_t allocated_bytes = 0;
  // Those of threads that Google Benchmark does not know of, which the two above leave out.
  std::uint64_t other_allocations = 0;
  std::uint64_t other_allocated_bytes = 0;
  // What all threads allocated, less what they freed, if the order asked for that.
  std::int64_t kept_blocks = 0;
  std::int64_t kept_bytes = 0;
};

struct Report {
  Event event = Event::wrote;
  pid_t thread = 0;  ///< The one that runs the cases.
  bool counts_allocations = false;
  bool knows_runners = false;  ///< An order may have `first_iterations`.
  Loop loop = {};              ///< With `loop_ended`.
};

/// How the next loop is to run. Inside a loop, any order just starts the next turn.
struct Order {
  double turn_seconds = 0;  ///< With 0, the loop is never stopped.
  bool declared_threads = false;
  /// The case neither waits nor has threads. The wall clock may then stand in for a coarse CPU
  /// clock.
  bool only_computes = false;
  /// The large blocks that a set-up allocates get their pages at once. Their first use is next to
  /// nothing in an ordinary run, and would be much of a brief loop.
  bool maps_early = false;
  bool weighs_blocks = false;  ///< That makes each allocation a few nanoseconds slower.

  // Google Benchmark multiplies the iterations by at most 14 from one loop to the next, and runs
  // the case's set-up for each. To get there in one step, the first loop is said to have taken
  // `claimed_nanoseconds`. That makes the library round a number that no other code would,
  // `asked`, and the rounding gives `iterations` instead.
  std::int64_t claimed_nanoseconds = 0;  ///< With 0, the clock tells the truth.
  double asked = 0;
  std::int64_t iterations = 0;

  // Or the coming case's very first loop gets so many, which saves one more set-up. The rest tells
  // where Google Benchmark keeps that number: see turns/runners.cpp.
  std::int64_t first_iterations = 0;
  std::int64_t cases = 0;  ///< All that the process runs.
  std::int64_t place = 0;  ///< Of the coming one among those.
  double least_seconds = 0;

  // The case's source asks for a loop and a warm-up of so many seconds, and is to get a loop of
  // `least_seconds` and a warm-up of one iteration instead. With 0, it keeps that length.
  double own_loop = 0;
  double own_warm_up = 0;
};

}  // namespace tare::protocol::turns
