// The memory that the driver shares with the library in `sampler/`, which notes where a program is
// at short intervals. It is one sparse file, which all of the program's processes map.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace tare::protocol::samples {

/// Holds the file's path.
inline constexpr const char* variable = "TARE_SAMPLES";

/// What a sample counts beside time. Only some machines let a program count the last three.
enum Event { allocations, page_faults, context_switches, cache_misses, branch_misses, tlb_misses };
inline constexpr int event_count = tlb_misses + 1;

/// Where one thread was, and what it did since its last sample. A sample that counts allocations is
/// taken in one of them, and has no time.
struct Sample {
  std::uint32_t image;  ///< Numbers each start of an executable. A forked process keeps it.
  std::uint32_t round;  ///< The header's.
  std::int32_t process;
  bool is_first_thread;
  bool is_in_system_call;
  bool is_waiting;  ///< That call gave up the core.
  bool met_denormals;
  double seconds;  ///< Without the time in which another program had its core.
  std::array<std::uint32_t, event_count> events;
  std::atomic<std::uint32_t> depth;  ///< Written last.
  /// The next instruction, and then the return addresses.
  std::array<std::uint64_t, 120> places;
};

struct Shared {
  std::int64_t interval_nanoseconds;
  /// Samples are kept only while this is set: by the driver, or in a Google Benchmark program by
  /// `turns/`.
  std::atomic<bool> is_timed;
  /// The driver raises it when the program has been stopped, so that no sample spans the pause.
  std::atomic<std::uint32_t> round;
  std::atomic<std::uint32_t> images;
  std::atomic<std::uint64_t> huge_page_bytes;  ///< The most that any process was seen to have.

  std::atomic<std::uint64_t> sample_count;  ///< With those that found no room.
  std::array<Sample, 1 << 16> samples;

  /// Copies of /proc/self/maps, each after a line with "image" and its number.
  std::atomic<std::uint64_t> maps_size;
  std::array<char, 64 << 20> maps;
};

}  // namespace tare::protocol::samples

/// Sets `is_timed` from within the program. It is null unless the library is loaded.
extern "C" [[gnu::weak, gnu::visibility("default")]] void tare_sample_timed(bool is_timed);
