// Chooses the next launch, over all programs together. It reads no clock and starts no process.
//
// There is one rule: the next turn goes to the case that will then have had the least time, where a
// case that looks slower counts only a fraction of its time. So quick cases are decided before slow
// ones have used much, suspects come first, and no case waits for ever.
#pragma once

#include <span>

#include "programs/measurer.hpp"

namespace tare::sampling {

using programs::Purpose;

/// Where one case stands.
struct Standing {
  bool can_run = false;
  Need need = {};
  Method method = Method::brief;
  std::optional<Method> check = {};  ///< The launch that its method's check waits for.
  bool is_first_check = true;
  bool needs_machine = false;  ///< No other launch may run beside it.
  bool is_busy = false;        ///< Another job is measuring it.
  std::size_t point = 0;       ///< The cases at one point share their set-up.
  std::size_t part = 0;        ///< A whole run cannot leave out some of the cases of one.
  // Cases that have the same of these tend to cost the same.
  std::size_t family = 0;
  std::size_t size = 0;  ///< Stands for its family and the numbers in its name.

  // Of its samples so far, in its present method. Each is 0 until it has been launched.
  std::size_t launches = 0;
  double spent = 0;
  double waited = 0;  ///< Its share of the starts of its launches, and of the pauses before them.
  double cost = 0;    ///< Of one launch.
  double cost_as_company = 0;
};

struct ProgramStanding {
  std::vector<Standing> cases = {};
  bool is_sliced = false;   ///< Any launch can then time each case by its own method.
  double long_seconds = 0;  ///< Of one side's long loop or window.
  double start_seconds = 0;
  bool had_full_run = false;
  bool runs_whole = false;  ///< Two jobs may then run the same cases at once.

  /// Of one side's loop, or of a suite's window, in a launch of so many cases.
  double seconds_of(Method method, std::size_t launched = 1) const;
};

struct Allowance {
  double seconds_left = INFINITY;
  double patience = INFINITY;  ///< See tuning::patience.
  double spacing = 0;          ///< The least seconds from one launch of a program to its next.
  std::size_t jobs = 1;
  std::size_t idle_jobs = 1;  ///< With the one that asks.
};

struct NextLaunch {
  std::size_t program = 0;
  Method method = Method::brief;
  bool has_machine = true;  ///< Other jobs must have ended, and must wait for its end.
  std::map<std::size_t, Purpose> cases = {};
};

/// A busy machine only adds time, so a cost is the least that was seen. 0 stands for none yet.
inline void keep_least(double& least, double seconds) {
  least = std::max(1e-9, least == 0 ? seconds : std::min(least, seconds));
}

/// False once the case is decided or given up.
bool wants_samples(const Standing& standing, double patience);

/// Whether a case runs at length before the cases of a launch. One that the change does not touch
/// shares no variable with them, and runs briefly even in a full run.
bool is_timed_as_company(const Standing& standing, Method method);

/// Nothing if no case that lacks anything can be launched in the time left.
std::optional<NextLaunch> next_launch(std::span<const ProgramStanding* const> programs,
                                      const Allowance& allowance);

}  // namespace tare::sampling
