// Adds Callgrind's instruction counts to a run.
#pragma once

#include "workflows/requests.hpp"

namespace tare::workflows {

/// Counts for each measured CPU case and its base, before they are judged. Where there can be no
/// count, a note says why. Ctrl-C leaves the run incomplete.
void count_instructions(const sampling::Experiment& experiment, Run& run, const Context& context);

}  // namespace tare::workflows
