// Measuring one build against its budgets and baselines, which `run` and `baseline update` share.
#pragma once

#include "workflows/measuring.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {

/// The judged cases, with those that the baselines have and the suites lack, and the run's notes.
Run measure_against_baselines(Experiment& experiment, const judge::Policy& policy,
                              const RunRequest& request, const Effort& effort,
                              const Context& context);

/// Adds what is to be said about the baselines and budgets of a run as a whole.
void add_run_notes(Run& run, const Experiment& experiment, const judge::Policy& policy,
                   const RunRequest& request);

}  // namespace tare::workflows
