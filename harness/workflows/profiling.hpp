// Samples the cases that a run has found slow, and adds the causes to them. Where there can be
// none, a note says why. Ctrl-C leaves the run incomplete.
#pragma once

#include "model/explanation.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

/// Of each regression against its base, and if asked of each gain.
void explain_changes(const sampling::Experiment& experiment, Run& run, bool with_gains);

/// Of each variant that is over budget, or starred and plainly slower than its reference.
void explain_overheads(const sampling::Experiment& experiment, Run& run);

/// If regressions were found against a file, which has no code to sample, this says what to run.
void note_lack_of_base(Run& run);

/// Fills in all that there is to say about its one measured case: against its base, or else its
/// reference, or else by itself.
void explain_in_full(const sampling::Experiment& experiment, Explanation& explanation);

}  // namespace tare::workflows
