#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "causes/disassembly.hpp"
#include "cli/duel.hpp"

// Evidence from Callgrind. Where a tool is lacking, only that evidence is, and a note says so.
namespace tare::cli {

/// One suite of a run, and its counterpart in a comparison.
struct Counted {
  measure::Target& head;
  const measure::Plan& plan;
  measure::Target* base = nullptr;
  const measure::Plan* base_plan = nullptr;
};

std::vector<Counted> counted_suites(const Duel& duel);

/// Gives each measured CPU case, and its base, its `instructions`. An interrupt leaves the run
/// incomplete.
void count_instructions(const std::vector<Counted>& suites, Run& run, const Console& console);

using CodeOfBoth = std::pair<explain::Code, explain::Code>;

/// Adds the counts and the causes to these judged cases, in their order, for at most `seconds`.
/// Returns the base's and the head's code of each that was explained.
std::vector<CodeOfBoth> add_causes(const Duel& duel, const std::vector<Case*>& cases, Run& run,
                                   double seconds);

/// The regressions, worst first, but so that every family has a turn before any has a second.
std::vector<Case*> worst_regressions(Run& run);

}  // namespace tare::cli
