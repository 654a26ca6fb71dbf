// How a program that runs its own timed loops is measured, as one of Google Benchmark's does. The
// driver cannot command slices of it. It asks for a launch over a list of cases instead, and gets
// each case's mean over about so many seconds.
#pragma once

#include <functional>
#include <random>

#include "programs/program_error.hpp"

namespace tare::programs {

/// One case of a launch. Families are numbered as in each program's catalog.
struct LoopRequest {
  /// The head is side 0, and the base side 1.
  std::optional<std::size_t> family_on(std::size_t side) const {
    return side == 0 ? family : base_family;
  }

  std::size_t family = 0;
  std::optional<std::size_t> base_family = {};
  bool is_timed = true;  ///< Otherwise it only runs briefly, for its effect on later cases.
};

/// What one side showed of one case.
struct Reading {
  double value = 0;        ///< Of the run's metric.
  double nanoseconds = 0;  ///< The real time of one iteration.
  Counts counts = {};      ///< Its allocations, if they were counted.
  Counts counters = {};
  std::string label = {};
  std::map<std::string, std::string> units = {};  ///< Of those counters that have one.
  std::optional<double> other_clock = {};         ///< This and the next are as in an `Observation`.
  double thread_factor = 0;
};

struct LoopResult {
  struct Side {
    std::optional<Reading> reading = {};  ///< A launch may only have learnt how to run the case.
    std::optional<ProgramError> failure = {};
  };

  std::size_t family = 0;
  Side head = {};
  Side base = {};
  double seconds = 0;         ///< All that the case took, without the programs' start.
  double set_up_seconds = 0;  ///< What was spent outside the loops, with that start.
  std::optional<Note> note = {};
  bool uses_threads = false;
};

struct LoopLaunch {
  std::vector<LoopRequest> requests = {};  ///< In the head's order.
  double seconds = 0;
  bool is_long = false;  ///< It stands for an ordinary run.
  /// Gets each case's result, and returns whether to go on.
  std::function<bool(const LoopResult&)> take = {};
};

/// Times the cases of a head, in turns with those of its base if it has one. It learns from each
/// launch how to run the next.
class LoopTimer {
 public:
  virtual ~LoopTimer() = default;
  /// Throws os::Interrupted.
  virtual void run(const LoopLaunch& launch, std::mt19937_64& random) = 0;
  /// On how the programs had to be run.
  virtual Notes notes() const { return {}; }
};

}  // namespace tare::programs
