#include "programs/google_benchmark/habits.hpp"

#include <cmath>

namespace tare::programs {
namespace {

using protocol::turns::Loop;

/// By what factor a loop's CPU time is from that of the result, as a logarithm.
double mismatch(const Loop& loop, const Written& written) {
  return std::abs(std::log(loop.timed_seconds / (written.cpu_seconds * written.iterations)));
}

/// It need not be the last: there may be repetitions, or a loop for the program's MemoryManager.
const Loop& reported_loop(const LoopReports& side) {
  const Written& written = side.written.value();
  if (written.iterations * written.cpu_seconds == 0)
    return *std::ranges::max_element(side.loops, {}, &Loop::timed_seconds);
  return *std::ranges::min_element(side.loops, {},
                                   [&](const Loop& loop) { return mismatch(loop, written); });
}

/// Whether threads that the case does not declare did a part of its work.
bool used_threads(const Loop& loop) {
  return os::ThreadSeconds{loop.wall_seconds, loop.other_seconds - tuning::reading_threads}
      .others_work();
}

/// Whether it ran on one thread, by the usual clock, and never chose to wait. Then whenever it had
/// no CPU, the machine was running something else.
bool only_computed(const Loop& loop, const Traits& traits) {
  return loop.waits == 0 && !used_threads(loop) && !traits.has_manual_time &&
         !traits.declares_threads;
}

/// Whether its manual time may come from another clock than the system's, such as a GPU's. Such a
/// clock would run on during the other program's turns.
bool read_other_clock(const Loop& loop, const Written& written) {
  return static_cast<double>(loop.clock_readings) < written.iterations ||
         written.real_seconds * written.iterations > tuning::most_manual_share * loop.wall_seconds;
}

bool kept_memory(const Loop& loop, double iterations) {
  return 2 * static_cast<double>(loop.kept_blocks) >= iterations && loop.kept_bytes > 0;
}

/// Google Benchmark also stops once a loop has taken five times the least time by the wall clock.
/// So if the machine runs something else during an early, short loop, that loop is the one
/// reported. Its few calls are cold, and would make its side look slower. The program's own wall
/// clock tells, since the stall may fall just outside what the loop's report covers.
bool was_ended_by_a_stall(const Loop& loop, const Written& written, double least_seconds) {
  return loop.own_seconds < least_seconds &&
         written.real_seconds * written.iterations > 4 * least_seconds;
}

/// Whether the program reported a first loop that was meant only to lead to a longer one. That
/// happens if it was slow or was interrupted. `pace` is from earlier launches.
bool has_ended_early(const LoopReports& side, double pace, const Manner& manner, Habits& habits) {
  const Written& written = side.written.value();
  const std::size_t later_loops =
      side.loops.size() - std::min(side.loops.size(), manner.first_loop() + 1);
  if (side.steered_to != 0) {
    // That loop's time is the one that was claimed, so it must never be a sample.
    const bool early = later_loops == 0 || written.iterations == 1;
    const bool missed =
        later_loops == 1 && written.iterations > 2 * static_cast<double>(side.steered_to);
    if (missed ||
        (early && (written.iterations > 1 || habits.spoilt_launches >= tuning::most_spoilt)))
      habits.follows_steering = false;
    return early;
  }
  if (later_loops == 0 && written.iterations > 1 && !habits.is_known)
    habits.follows_steering = false;  // Its first loop is a whole batch.
  return habits.is_known && written.iterations == 1 && pace < manner.least_seconds() / 2 &&
         written.cpu_seconds > 2 * pace && habits.spoilt_launches < tuning::most_spoilt;
}

void learn_pace(const LoopReports& side, double& pace, const Traits& traits, Habits& habits) {
  const Written& written = side.written.value();
  const Loop& loop = reported_loop(side);
  // A loop is also long enough after five times the least time by the wall clock.
  pace = std::max(written.cpu_seconds, loop.waits > 0 ? written.real_seconds / 3 : 0);
  if (!habits.is_known && side.loops[0].timed_seconds >= tuning::least_ordinary_loop)
    habits.first_is_long = true;
  // The loops of a warm-up and after it have the same iterations.
  if (!habits.is_known && side.loops.size() > 1) {
    const double first = side.loops[0].timed_seconds;
    const double second = side.loops[1].timed_seconds;
    const double ratio =
        habits.has_costly_loops() ? tuning::costly_slow_start_ratio : tuning::slow_start_ratio;
    if (first > second + tuning::slow_start && first > ratio * second)
      habits.slow_start = std::max(habits.slow_start, first);
  }
  const double share = loop.waits > 0 && written.iterations > 0
                           ? written.real_seconds * written.iterations / loop.wall_seconds
                           : loop.timed_seconds / loop.own_seconds;
  if (!traits.has_manual_time) habits.timed_share = std::min(habits.timed_share, share);
}

/// Those of one iteration. `of_first` are the allocations of a loop of one iteration.
Counts allocations_of(const Loop& loop, double iterations, std::uint64_t of_first) {
  const auto whole = static_cast<std::uint64_t>(iterations);
  std::uint64_t calls = loop.allocations;
  std::uint64_t bytes = loop.allocated_bytes;
  // Other threads' count only if the case waits for them or works with them, and they allocate for
  // every iteration. Otherwise they belong to a background thread that happened to wake.
  if ((loop.waits > 0 || used_threads(loop)) && loop.other_allocations >= whole) {
    calls += loop.other_allocations;
    bytes += loop.other_allocated_bytes;
  }
  // What only the first iteration allocates, such as a buffer that the others use again, is no cost
  // of one iteration.
  if (calls % whole != 0 && calls % whole <= of_first) {
    const std::uint64_t kept = calls - calls % whole;
    bytes = static_cast<std::uint64_t>(static_cast<double>(bytes) * static_cast<double>(kept) /
                                       static_cast<double>(calls));
    calls = kept;
  }
  return {{"allocations", static_cast<double>(calls) / iterations},
          {"allocated_bytes", rounded(static_cast<double>(bytes) / iterations, 6)}};
}

Reading reading_of(const LoopReports& side, const Traits& traits, std::uint64_t first_allocations,
                   const Metric& metric) {
  const Written& written = side.written.value();
  const Loop& loop = reported_loop(side);
  Reading reading = written.reading();
  reading.uses_threads = used_threads(loop);
  if (only_computed(loop, traits) && written.cpu_seconds > 0 && metric.is_real_time())
    reading.value = std::min(written.real_seconds, written.cpu_seconds) * 1e9;
  if (side.counts_allocations && mismatch(loop, written) < std::log(1.5)) {
    reading.counts = allocations_of(loop, written.iterations, first_allocations);
    const double calls = reading.counts["allocations"];
    const double bytes = reading.counts["allocated_bytes"];
    reading.counts_vary = calls != std::floor(calls);
    reading.ranges["allocated_bytes"] = {bytes, bytes};
    if (written.iterations >= tuning::iterations_for_kept_memory) {
      // Blocks are weighed as the allocator rounds them up.
      const double each =
          std::min(bytes, static_cast<double>(loop.kept_bytes) / written.iterations);
      reading.set_count("kept_bytes", kept_memory(loop, written.iterations) ? std::round(each) : 0);
    }
  }
  return reading;
}

}  // namespace

double seconds_for(const Habits& habits, const Traits& traits, double seconds, bool is_long) {
  if (!habits.is_known && !is_long) return tuning::first_loop;
  while (!is_long && 2 * seconds <= std::min(habits.set_up_seconds / 2, tuning::longest_brief_loop))
    seconds *= 2;
  const double longest = tuning::most_for_pauses * seconds;
  while (seconds / habits.timed_share > longest && seconds > tuning::first_loop) seconds /= 4;
  // Repetitions share the time. Halving leaves few lengths, each of which takes a process.
  const double shortest =
      std::max(seconds / std::max(traits.repetitions, 1.0),
               is_long ? tuning::long_loop_margin * tuning::full_window : tuning::first_loop);
  while (seconds / 2 >= shortest) seconds /= 2;
  return seconds;
}

bool needs_warm_up(const Habits& habits, const Traits& traits, const Manner& manner) {
  return !runs_as_written(habits, traits) && (!habits.is_known || habits.allocates_once ||
                                              habits.slow_start > manner.least_seconds() / 2);
}

bool only_computes(const Habits& habits, const Traits& traits, const Manner& manner) {
  return !traits.declares_threads && !habits.has_other_clock.is_expected() &&
         !habits.uses_threads.is_expected() && !habits.waits.is_expected() &&
         !(manner.is_long && habits.waits_in_long_loops.is_expected());
}

bool takes_turns(const Habits& habits, const Traits& traits, const Manner& manner,
                 std::size_t sides) {
  return manner.may_take_turns && sides == 2 && habits.is_known &&
         only_computes(habits, traits, manner);
}

Lesson learn(Habits habits, std::span<const LoopReports> sides, double set_up_seconds,
             const Traits& traits, const Manner& manner, const Metric& metric) {
  const bool took_turns = takes_turns(habits, traits, manner, sides.size());
  // The least counts: one stall must not move a case away from those that it affects.
  const double each = set_up_seconds / static_cast<double>(sides[0].loops.size());
  habits.set_up_seconds = habits.is_known ? std::min(habits.set_up_seconds, each) : each;
  habits.timed_share = 1;
  bool waited = false;
  bool threaded = false;
  bool escaped = false;
  bool kept = false;
  bool ended_early = false;
  bool stalled = false;
  for (std::size_t k = 0; k != sides.size(); ++k) {
    const Loop& loop = reported_loop(sides[k]);
    waited = waited || loop.waits > 0;
    const Written& written = sides[k].written.value();
    threaded = threaded || used_threads(loop);
    escaped = escaped || (traits.has_manual_time && read_other_clock(loop, written));
    const std::vector<Loop>& loops = sides[k].loops;
    habits.allocates_once |= !habits.is_known && manner.warms_up && loops.size() > 1 &&
                             loops[0].allocations > loops[1].allocations;
    kept = kept || kept_memory(loop, written.iterations);
    if (habits.is_known && only_computed(loop, traits) &&
        was_ended_by_a_stall(loop, written, manner.least_seconds())) {
      stalled = true;  // That is no habit of the case's, so nothing is learnt from it.
    } else if (!runs_as_written(habits, traits) &&
               has_ended_early(sides[k], habits.paces.at(k), manner, habits)) {
      ended_early = true;
    } else {
      learn_pace(sides[k], habits.paces.at(k), traits, habits);
      // A warm-up's loop may hold what happens only once in a process.
      const Loop* const first = sides[k].loops.data() + manner.first_loop();
      if (&loop > first && (sides[k].steered_to != 0 || !habits.is_known))
        habits.first_allocations.at(k) = first->allocations;
    }
  }
  (manner.is_long ? habits.waits_in_long_loops : habits.waits).add(waited);
  habits.uses_threads.add(threaded);
  habits.has_other_clock.add(escaped);
  habits.keeps_memory = kept;
  if (stalled && !ended_early) return {habits};
  habits.spoilt_launches = ended_early ? habits.spoilt_launches + 1 : 0;
  if (habits.spoilt_launches > 1) habits.slow_start = INFINITY;
  const bool was_known = std::exchange(habits.is_known, true);
  Lesson lesson{habits};
  if (!(was_known || manner.is_screen) || ended_early ||
      (took_turns && (waited || threaded || escaped)))
    return lesson;
  for (std::size_t k = 0; k != sides.size(); ++k)
    lesson.readings.push_back(reading_of(sides[k], traits, habits.first_allocations.at(k), metric));
  return lesson;
}

}  // namespace tare::programs
