// An experiment times contrasts until a rule says to stop or time is up, and returns what it
// observed. A contrast is two things that are timed in turns: a variant against its reference gives
// an overhead, and one case in two programs gives a change. Every command that measures runs one.
#pragma once

#include "changes/reach.hpp"
#include "model/rules.hpp"
#include "programs/sides.hpp"
#include "sampling/part.hpp"

namespace tare::sampling {

inline constexpr double forever = std::numeric_limits<double>::infinity();

struct Progress {
  std::size_t cases = 0;
  std::size_t undecided = 0;
  std::size_t regressed = 0;
  std::size_t launches = 0;
  double seconds = 0;
  /// Before the first launch: the program whose change is being analysed. Programs then count as
  /// the cases.
  std::string analysed = {};
};

/// What an experiment does besides measuring, for the caller to replace.
struct Hooks {
  /// Called up to five times a second between cases, and with nothing at the end. May be empty.
  std::function<void(const std::optional<Progress>&)> progress = {};
  /// Called as soon as a case is beyond doubt `regressed`. May be empty.
  std::function<void(const CaseInfo&, const Assessment&)> regressed = {};
  Clock clock = {};
  std::size_t cores = os::physical_cores().size();
};

/// What the analysis of a change has to say, beside the marks on the cases.
struct Findings {
  Notes notes;
  std::vector<changes::Function> unexecuted;  ///< The changed functions that no case executes.
  /// Those that each case of the head does execute, by its identity.
  std::map<std::pair<std::string, std::string>, std::vector<changes::Function>> changed_code;
};

class Experiment {
 public:
  /// One suite of the head, and the same suite of the base. Without one, `base` has no program.
  /// A program whose cases were in several of the base's has one of these for each.
  struct Suite {
    Plan head;
    Plan base = {};
  };

  /// Plans the selected cases. Throws InputError for unknown axes, and for programs that cannot be
  /// paired. It will make `jobs` launches at once, and needs so many physical cores.
  Experiment(programs::Side head, std::optional<programs::Side> base, Selection selection,
             std::optional<std::size_t> jobs = {});

  const std::vector<Suite>& suites() const { return suites_; }
  const programs::Side& head() const { return head_; }
  const std::optional<programs::Side>& base() const { return base_; }
  std::optional<std::size_t> jobs() const { return jobs_; }
  bool is_paired() const { return base_.has_value(); }

  /// The planned cases, and then those that are missing.
  std::vector<Case> cases() const;

  /// Lists a case that was measured earlier as missing, if it is selected and `now` lacks it.
  void expect(CaseInfo earlier, const Plan& now);

  /// A case that was uneven earlier is timed by the same method again, so that the two can be
  /// compared.
  void keep_method_of(const Case& earlier, const Plan& now);

  /// Analyses the change, and if `marks` is set, marks each case with its `Touch`. Any that so many
  /// `seconds` do not reach count as touched. Throws os::Interrupted.
  Findings find_touched(double seconds, bool marks = true, const Hooks& hooks = {});

  /// Throws InputError if the selection matches nothing, in any shard.
  void require_cases() const;

  /// Drops the cases with any other name, and the suites that then have none.
  void keep_only(const std::set<std::string>& names);

  /// Keeps only the case with this name, or the only one that it matches as a pattern. Throws
  /// InputError.
  const CaseInfo& narrow_to(const std::string& name);

  /// Starts from the samples of an earlier comparison of the same sides. Throws InputError.
  void resume(const Run& earlier);

  /// The cases with their observations, and no verdicts. After Ctrl-C the run is not `complete`.
  Run run(const Rules& rules, std::optional<std::uint64_t> seed, const Hooks& hooks) const;

 private:
  void pair_suites();
  std::map<std::string, std::string> checksums() const;
  std::vector<Suite> take_moved_cases(std::vector<Plan>& bases);
  /// Adds the machine, and the notes on the programs.
  void describe(Run& run) const;

  programs::Side head_;
  std::optional<programs::Side> base_;
  Selection selection_;
  std::optional<std::size_t> jobs_;
  std::vector<Suite> suites_;
  std::vector<Case> missing_;
  bool any_selected_ = false;
};

/// A run that starts now, with its date and its seed.
Run new_run(std::optional<std::uint64_t> seed);

}  // namespace tare::sampling
