// What earlier launches have shown about one case, and so how its next one is run. All of it is a
// pure function of what the case's loops reported.
#pragma once

#include <span>

#include "programs/google_benchmark/results.hpp"

namespace tare::programs {

/// Something that a case does in some launches. It is expected for as long as it was seen in a
/// third of the recent ones, so that one stray sighting costs only two.
class Tendency {
 public:
  void add(bool seen) { score_ = std::clamp(score_ + (seen ? 2 : -1), 0, 8); }
  bool is_expected() const { return score_ > 0; }

 private:
  int score_ = 0;
};

struct Habits {
  /// Whether one more loop of one iteration would add much to a launch.
  bool has_costly_loops() const { return paces[0] + set_up_seconds > tuning::costly_loop; }
  bool has_slow_set_up() const { return set_up_seconds > tuning::slow_set_up; }

  bool is_known = false;
  /// For the head and the base: the seconds that one iteration adds to the length of a loop.
  std::array<double, 2> paces{};
  double timed_share = 1;     ///< Of a loop; the rest is between PauseTiming and ResumeTiming.
  double set_up_seconds = 0;  ///< For each loop.
  /// The seconds of its first iteration, if that is slower than the next. It would weigh too much
  /// in a brief loop, and the program could even take it for a whole one.
  double slow_start = 0;
  bool first_is_long = false;  ///< An ordinary run reports that iteration, and makes no other.
  bool keeps_memory = false;   ///< Most of its iterations leave a block behind.
  std::array<std::uint64_t, 2> first_allocations{};  ///< Of a loop of one iteration.
  /// Its first call in a process allocates more. A brief loop may be of that call alone.
  bool allocates_once = false;
  /// Not with KeepRunningBatch, whose first loop has more than one iteration.
  bool follows_steering = true;
  int spoilt_launches = 0;  ///< In a row.

  // A loop that waits or has threads goes on during the other program's turns, so it takes none.
  Tendency waits;
  Tendency waits_in_long_loops;
  Tendency uses_threads;
  Tendency has_other_clock;  ///< Its manual time is from one that cannot be stopped.

  std::string why_apart;  ///< If it is not empty, the case runs in whole launches.
  bool has_run_whole = false;
  bool is_costly = false;  ///< In those, it gets only one repetition.
};

/// How the cases of one launch are run.
struct Manner {
  /// The shortest loop that a program may report. A short one leaves room for the machine to speed
  /// up. A long one leaves room for the loop before it, as Google Benchmark aims for 1.4 times
  /// this.
  double least_seconds() const { return seconds / (is_long ? 1.6 : 2); }
  /// The place of a side's first loop after the warm-up.
  std::size_t first_loop() const { return warms_up ? 1 : 0; }

  double seconds = 0;  ///< Of each side's loop.
  bool is_long = false;
  bool warms_up = false;  ///< As the children were told.
  bool may_steer = true;
  bool may_take_turns = true;
  bool has_no_threads = false;  ///< None of the cases has, so their set-ups need only one core.
  bool has_machine = true;
  bool is_against_reference = false;  ///< The sides are two cases of one program.
  bool is_screen = false;  ///< Of one case: the rough readings of its first launch will do.
  std::optional<int> second_core = {};  ///< With one, the sides take their turns at the same time.
};

/// What one side reported of one case in one launch.
struct LoopReports {
  std::vector<protocol::turns::Loop> loops = {};
  std::optional<Written> written = {};
  std::int64_t steered_to = 0;  ///< The iterations that it was given, if any.
  bool counts_allocations = false;
};

/// The length of the case's loop, in a launch whose loops are to take so many `seconds`.
double seconds_for(const Habits& habits, const Traits& traits, double seconds, bool is_long);

/// Whether its loop is the same as in an ordinary run. Any preparation could then only hide a cost.
inline bool runs_as_written(const Habits& habits, const Traits& traits) {
  return traits.has_fixed_iterations || habits.first_is_long;
}

/// Whether the program could otherwise report a slow first iteration as the whole loop.
bool needs_warm_up(const Habits& habits, const Traits& traits, const Manner& manner);

/// Whether the case is expected to do nothing but compute, on one thread.
bool only_computes(const Habits& habits, const Traits& traits, const Manner& manner);

/// Whether so many `sides` hand one core to each other inside their loops.
bool takes_turns(const Habits& habits, const Traits& traits, const Manner& manner,
                 std::size_t sides);

struct Lesson {
  Habits habits;
  /// The head's, and the base's. None if the launch was spoilt, or only learnt the habits.
  std::vector<Reading> readings = {};
};

/// Each of the `sides` has loops and a result. `set_up_seconds` were spent outside all those loops.
Lesson learn(Habits habits, std::span<const LoopReports> sides, double set_up_seconds,
             const Traits& traits, const Manner& manner, const Metric& metric);

}  // namespace tare::programs
