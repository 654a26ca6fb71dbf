#pragma once

#include <optional>
#include <vector>

#include "formats/baselines.hpp"
#include "judge/accepted.hpp"
#include "judge/budgets.hpp"

namespace tare::judge {

/// What cases are judged against.
struct Policy {
  std::vector<Rule> rules;
  std::vector<results::Baseline> baselines;
  std::optional<double> threshold;  ///< Overrides the rules and the defaults.
  bool gate_time = false;
  std::size_t suspects = 1;               ///< How many cases share the false-alarm budget.
  std::vector<Acceptance> accepted = {};  ///< For comparisons; none of them is spent.
  bool same_toolchain = false;  ///< Treats a baseline of another toolchain as from other hardware.
};

/// Whether a timing of this case could fail a run.
bool is_suspect(const Case& item, const Policy& policy);

/// The threshold for a stored comparison, where the user has set none.
double default_threshold(const Case& item);

/// The case with its intervals, change, budget, notes and verdict filled in from its samples.
Case judged(Case item, const Policy& policy);

/// Whether more samples could no longer alter the verdict.
bool is_decided(const Case& item, const Policy& policy);

/// A baseline's entry as the case that this suite, on this machine, no longer has.
Case as_missing(const Case& entry, const std::string& suite, const Machine& machine);

/// What is to be said about the baseline that this class of this suite is judged against.
std::optional<Note> baseline_note(const Policy& policy, const std::string& suite,
                                  const Machine& machine);

}  // namespace tare::judge
