// Reads what a repository keeps in baselines/: its budgets, acceptances, renames and baselines.
#pragma once

#include "judge/policy.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

/// The budgets, acceptances, renames and options, without baselines. A default file may be absent.
/// An acceptance that a revision in `base` has too is spent, and is left out.
judge::Policy read_policy(const Judging& judging, judge::Against against,
                          const programs::Side* base = nullptr);

/// None if there is no renamed.json.
Renames read_renames(const Judging& judging);

/// Those in the folders of these suites, for every machine class.
std::vector<Baseline> baselines_of(const std::set<std::string>& suites, const Judging& judging,
                                   const Renames& renames);

/// From `--baseline`, or else from the folders of the experiment's suites.
std::vector<Baseline> read_baselines(const Judging& judging, const sampling::Experiment& experiment,
                                     const Renames& renames);

/// Gives an entry the one of `names` that differs from its own only in a suffix such as /real_time.
void follow_suffixes(std::vector<Baseline>& baselines, const std::set<std::string>& names);

/// Notes each rule whose suite is one of the run's but for capitals, spaces or punctuation.
void note_misspelt_suites(const std::vector<Rule>& rules, Run& run);

std::vector<Rule> read_rules(const Judging& judging);

/// For the programs that seem to have raw cases, and that no rule gives references.
Notes suggested_references(const sampling::Experiment& experiment, const Judging& judging);

}  // namespace tare::workflows
