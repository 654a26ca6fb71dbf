// The steps that every measuring workflow takes: open the programs, plan an experiment, run it
// until the judge has decided, and assess its cases.
#pragma once

#include "judge/policy.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

using programs::Side;
using sampling::Experiment;

/// As programs::open_side, telling of each build.
Side open_side(const std::string& role, const std::string& label, const Measuring& measuring,
               const Context& context);

/// The base and the head. A mistyped head is refused before the base is built.
std::pair<Side, Side> open_sides(const TwoBuilds& request, const Context& context);

/// The present names of the cases of a side's Google Benchmark and Catch2 programs.
std::set<std::string> declared_flat_names(const Side& side, const Renames& renames);

/// The policy gives the renames and the references. Throws InputError if the programs lack a suite
/// or the metric that was asked for.
Experiment plan(const Side& head, const std::optional<Side>& base, const Measuring& measuring,
                const judge::Policy& policy = {});

/// How hard a workflow tries.
struct Effort {
  bool has_time_limit = true;  ///< Even if the user gives no --max-time.
  std::size_t least_launches = 1;
  /// Whether an undecided case is measured until time is up. By default it is if the user has asked
  /// for more time.
  std::optional<bool> is_patient = {};
  bool tells_of_regressions = false;  ///< As soon as each is confirmed.
};

/// The experiment's cases with their verdicts, and no gate yet.
Run measure(Experiment experiment, judge::Policy policy, const Measuring& measuring,
            const Effort& effort, const Context& context);

}  // namespace tare::workflows
