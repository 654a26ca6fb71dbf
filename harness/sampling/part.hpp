// A part is the cases of one program, with all that is known about them so far. It carries out the
// launches that the planner chooses, and records their results.
#pragma once

#include <mutex>

#include "sampling/plan.hpp"
#include "sampling/planner.hpp"
#include "sampling/record.hpp"

namespace tare::sampling {

/// Tests replace the clock.
struct Clock {
  std::function<double()> now = os::now;
  std::function<void(double seconds)> pause = os::pause;
};

/// What the caller of an experiment decides.
struct Rules {
  /// Its `need` says whether a case is measured further.
  std::function<Assessment(const Case&)> assess;
  double seconds = INFINITY;   ///< The time limit.
  double seconds_used = 0;     ///< Of that, before the first launch.
  double patience = INFINITY;  ///< See tuning::patience.
  double window = tuning::full_window;
};

/// Where time went.
struct Spent {
  void operator+=(const Spent& more) {
    seconds += more.seconds;
    set_up_seconds += more.set_up_seconds;
  }

  double seconds = 0;
  double set_up_seconds = 0;
};

class Part {
 public:
  /// Is told of each result, with the case's assessment. Returns whether the launch is to go on.
  using Watcher = std::function<bool(const Case&, const Assessment&)>;

  /// `base` is for the cases that the plan gave one, and may be null. Up to so many `jobs` may
  /// launch it at once, if its measurer allows that.
  Part(Plan plan, programs::Program* base, const Rules& rules, const Clock& clock, std::size_t jobs,
       std::uint64_t seed);

  const ProgramStanding& standing() const { return standing_; }
  const std::string& name() const { return plan_.program->name; }
  const std::map<std::string, Spent>& spent_by_family() const { return spent_; }
  Notes notes() const;
  bool can_share() const { return jobs_.size() > 1; }

  /// `lock` guards all parts, and is let go while the programs run. Throws os::Interrupted or
  /// os::OutOfTime.
  void launch(const NextLaunch& planned, std::size_t job, double spacing,
              std::unique_lock<std::mutex>& lock, const Watcher& watch);

  /// Cases that never got a sample are skipped, with this note.
  std::vector<Case> finish(const Note& why);

 private:
  struct Job {
    std::unique_ptr<programs::Measurer> measurer;
    std::mt19937_64 random;
    double last_start = -INFINITY;
  };

  programs::Batch batch_for(const NextLaunch& launch) const;
  void set_busy(const NextLaunch& launch, bool is_busy);
  Assessment reassess(std::size_t index);
  void charge(const programs::Result& result, Purpose purpose, double loop_seconds);
  Spent& spent_on(std::size_t index);

  Plan plan_;
  const Rules& rules_;
  const Clock& clock_;
  std::vector<Job> jobs_;
  ProgramStanding standing_;
  std::vector<Ledger> ledgers_;
  std::map<std::string, Spent> spent_;
};

}  // namespace tare::sampling
