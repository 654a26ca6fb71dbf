// What cases are judged against, and which of its rules apply to one case. Every command that
// judges takes its thresholds, budgets, acceptances and renames from here.
#pragma once

#include "model/renames.hpp"
#include "model/rules.hpp"

namespace tare::judge {

/// Where a case's earlier figures come from.
enum class Against {
  baseline,  ///< The closest of the policy's baselines.
  paired,    ///< The case's `base`, which was timed in turns with it.
  stored,    ///< The case's `base`, which was measured at another time.
  history,   ///< Many earlier runs.
};

struct Policy {
  Against against = Against::baseline;
  std::vector<Rule> rules = {};
  std::vector<Baseline> baselines = {};
  std::vector<Acceptance> accepted = {};
  Renames renames = {};
  std::optional<double> threshold = {};  ///< Overrides the rules and the defaults.
  bool gate_time = false;
  bool same_toolchain = false;  ///< Treats a baseline of another toolchain as from other hardware.
  bool higher_is_better = false;
  int cores = 0;           ///< Of the machine that measured the head, if that is known.
  bool is_of_time = true;  ///< And not of a counter.
  std::size_t tests = 1;   ///< How many share the bound on false alarms; see `count_tests`.
};

/// For each term, the last rule that matches the case and its machine class, and names the term,
/// wins.
Terms terms_for(const std::vector<Rule>& rules, const CaseInfo& info);

/// The change that counts: the user's threshold, or else the rules', or else the default.
double threshold_for(const CaseInfo& info, Basis basis, const Policy& policy);

/// How many tests of these live cases could raise a false alarm. Each of several shards counts its
/// own that many times, so that together they keep that bound.
std::size_t count_tests(const std::vector<Case>& cases, const Policy& policy, int shards = 1);

/// This class's baseline, or else one from the same hardware, or else from any of its kind.
const Baseline* closest(const Policy& policy, const std::string& suite,
                        const MachineClass& machine);

/// Whether a baseline gates more than the counts that are the same on any machine.
bool is_comparable(const Baseline& baseline, const MachineClass& machine, const Policy& policy);

/// What is to be said about the baseline that this class of this suite is judged against.
std::optional<Note> baseline_note(const Policy& policy, const std::string& suite,
                                  const MachineClass& machine);

}  // namespace tare::judge
