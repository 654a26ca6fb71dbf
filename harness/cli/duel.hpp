#pragma once

#include <deque>
#include <vector>

#include "cli/sides.hpp"
#include "judge/verdict.hpp"
#include "programs/program.hpp"
#include "sampling/experiment.hpp"

namespace tare::cli {

/// Two live builds, planned and ready to be measured in alternation.
class Duel {
 public:
  /// One suite of the head, and its counterpart if the base has one.
  struct Match {
    measure::Target* head = nullptr;
    measure::Target* base = nullptr;
    measure::Plan plan;
    measure::Plan base_plan = {};
  };

  /// Throws InputError, which names the side, for an executable that does not answer.
  Duel(const Side& base, const Side& head, const Options& options, const Console& console);

  const std::vector<Match>& matches() const { return matches_; }

  /// Keeps only the case with this name, or the only one that it matches as a pattern, and returns
  /// its name. Throws InputError.
  std::string narrow_to(const std::string& name);

  /// Starts from the samples of an earlier comparison of the same sides. Throws InputError.
  void resume(const Run& earlier);

  /// The budgets, thresholds and acceptances that the options ask for.
  judge::Policy read_policy() const;

  /// The cases with their samples, and no verdicts.
  Run measure(const measure::Sampler::Rule& rule, measure::Schedule schedule);

  /// Measures until the cases are decided, and leaves the judging to `judge`. Unless `patient`, it
  /// gives up on stubborn cases after a time that suits their number, and on suspects four times as
  /// late.
  Run measure(const judge::Policy& policy, const measure::Schedule& schedule, bool patient);

  /// Gives the verdicts, and adds the cases that only the base has.
  void judge(Run& run, const judge::Policy& policy) const;

 private:
  void add_notes(Run& run) const;

  Side base_;
  Side head_;
  const Options& options_;
  const Console& console_;
  std::deque<measure::Target> targets_;
  std::vector<Match> matches_;
  std::vector<Case> gone_;
  bool any_selected_ = false;
};

/// The entries of accepted.json that the base does not have too.
std::vector<judge::Acceptance> read_unspent(const Side& base, const Options& options);

}  // namespace tare::cli
