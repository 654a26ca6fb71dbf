// The memory that the driver shares with the library in `clocks/`, which it preloads into programs
// of any framework. Two of them hand one core to each other, and each one's clocks stand still
// while it waits. The driver follows their output, and says here how far each has got.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdint>

namespace tare::protocol::clocks {

/// Holds the number of the program's side, a colon, and the file's path.
inline constexpr const char* variable = "TARE_CLOCKS";

enum class Mode {
  plain,
  watched,  ///< The program runs as it always does, and its `Activity` is added up.
  in_turns,
};

/// Totals between the clock readings of a first thread. Times are in nanoseconds.
struct Activity {
  std::int64_t readings = 0;
  std::int64_t worked = 0;
  std::int64_t waited = 0;     ///< As for a timer, a disk or another process.
  std::int64_t of_others = 0;  ///< The CPU time of its other threads and its children.
  bool has_gpu = false;        ///< It has loaded the library of a GPU's driver.
};

/// One side may be many processes, as when a shell starts the program.
struct Side {
  std::atomic<pid_t> owner;          ///< The last of them to read a clock. Only that takes turns.
  std::atomic<std::int64_t> hidden;  ///< The nanoseconds that their clocks leave out.
  std::atomic<std::int64_t> turns;   ///< The driver raises it, so that pauses begin after one case.
  Activity activity;

  // The driver sets the rest.
  std::atomic<bool> is_in_case;      ///< Otherwise it runs freely, on the true clocks.
  std::atomic<bool> is_done;         ///< It needs no more turns.
  std::atomic<int> progress;         ///< A side that is behind keeps the core.
  std::atomic<std::uint32_t> stops;  ///< How often the driver has stopped it.
  ino_t followed_pipe;               ///< The inode of that in which it follows the cases.
  bool is_catch2;
};

struct Shared {
  void give_turn(int side) {
    whose_turn = side;
    syscall(SYS_futex, &whose_turn, FUTEX_WAKE, INT32_MAX, nullptr, nullptr, 0);
  }

  Mode mode;
  bool has_fine_cpu_clock;
  int core;
  std::int64_t turn_nanoseconds;
  /// Only in a trial. Each side first has so many turns in a row, and then a pause after each.
  std::int64_t turns_before_pauses;
  std::int64_t pause_nanoseconds;
  std::atomic<int> whose_turn;
  std::array<Side, 2> sides;
};

}  // namespace tare::protocol::clocks
