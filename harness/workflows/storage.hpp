// The files that workflows share: the rules and baselines that they read, and the result that they
// store.
#pragma once

#include "judge/policy.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

/// The budgets, acceptances and options, without baselines. A default file may be absent. An
/// acceptance that a revision in `base` has too is spent, and is left out.
judge::Policy read_policy(const Judging& judging, judge::Against against,
                          const programs::Side* base = nullptr);

/// From `--baseline`, or else from the suites' folders.
std::vector<Baseline> read_baselines(const Judging& judging,
                                     const sampling::Experiment& experiment);

/// Notes each rule whose suite is one of the run's but for capitals, spaces or punctuation.
void note_misspelt_suites(const std::vector<Rule>& rules, Run& run);

/// Writes the run to `json`, and under `results` if that is given. If a file cannot be written, the
/// run's gate says so, in the other file too.
void store(Run& run, const std::optional<Path>& json, const Context& context,
           const std::optional<Path>& results = {});

}  // namespace tare::workflows
