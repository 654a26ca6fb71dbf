// A benchmark that a change edits or adds says little about that change, since the two sides do
// not run the same one. This finds them.
#pragma once

#include "sampling/experiment.hpp"

namespace tare::workflows {

/// Adds notes to a comparison of two revisions, and to its cases.
void note_own_sources(const sampling::Findings& findings, const sampling::Experiment& experiment,
                      Run& run);

}  // namespace tare::workflows
