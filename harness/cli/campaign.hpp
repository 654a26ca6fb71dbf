#pragma once

#include <deque>
#include <vector>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "judge/verdict.hpp"
#include "programs/program.hpp"
#include "sampling/experiment.hpp"

namespace tare::cli {

/// The suites that the options name, planned and ready to be measured.
class Campaign {
 public:
  /// Throws InputError for a suite that cannot be found or described, and for unknown axes.
  Campaign(const Options& options, const Console& console);

  const std::vector<measure::Plan>& plans() const { return plans_; }
  std::vector<Case> cases() const;

  std::vector<results::Baseline> read_baselines() const;

  /// Measures every case at least `least_launches` times, and judges it.
  Run run(const judge::Policy& policy, const measure::Schedule& schedule,
          std::size_t least_launches);

  /// The budgets, the baselines and the thresholds that the options ask for.
  judge::Policy read_policy() const;

  /// The selected cases that the baseline has and the suites no longer offer.
  std::vector<Case> missing(const judge::Policy& policy) const;

 private:
  void add_notes(const judge::Policy& policy, Run& run) const;

  const Options& options_;
  const Console& console_;
  std::deque<measure::Target> targets_;
  std::vector<measure::Plan> plans_;
  bool lacks_gpu_suite_ = false;  ///< It was wanted by default, and has not been built.
};

/// A run that starts now, with its date and its seed.
Run new_run(const Options& options);

/// Runs the schedule under a progress bar, and gives `run` the cases and how that went.
void measure_all(std::vector<measure::Sampler>& samplers, const measure::Schedule& schedule,
                 const Console& console, Run& run);

/// `--max-time` for all suites, or else so many seconds for each, and more for the nightly profile.
measure::Schedule schedule_for(const Options& options, double suite_seconds);

[[noreturn]] void refuse_empty_selection(const Options& options);

}  // namespace tare::cli
