// Adds Callgrind's evidence to a run: instruction counts, and the causes of regressions. Where a
// tool is lacking, only that evidence is, and a note says so. Ctrl-C leaves the run incomplete.
#pragma once

#include "causes/disassembly.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

/// Counts for each measured CPU case and its base, before they are judged.
void count_instructions(const sampling::Experiment& experiment, Run& run, const Context& context);

using CodeOfBoth = std::pair<causes::Code, causes::Code>;

/// Adds the counts and the causes to these judged cases, in their order, for at most `seconds`.
/// Returns the base's and the head's code of each that was explained.
std::vector<CodeOfBoth> add_causes(const sampling::Experiment& experiment,
                                   const std::vector<Case*>& cases, Run& run, double seconds);

/// The regressions, worst first, but so that every family has a turn before any has a second.
std::vector<Case*> worst_regressions(Run& run);

}  // namespace tare::workflows
