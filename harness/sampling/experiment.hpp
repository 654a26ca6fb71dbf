// An experiment times contrasts until a rule says to stop or time is up, and returns what it
// observed. A contrast is two things that are timed in turns: a variant against its reference gives
// an overhead, and one case in two programs gives a change. Every command that measures runs one.
#pragma once

#include "model/rules.hpp"
#include "os/host.hpp"
#include "programs/sides.hpp"
#include "sampling/sampler.hpp"

namespace tare::sampling {

inline constexpr double forever = std::numeric_limits<double>::infinity();

/// In seconds.
struct TimeLimit {
  double total = forever;
  double each_suite = forever;
  double each_case = 0;  ///< A suite gets this for each of its cases, if that comes to more.
};

struct Progress {
  double share = 0;  ///< A guess at how much is done, from 0 to 1.
  std::size_t launches = 0;
  std::size_t undecided = 0;
};

/// What an experiment does besides measuring, for the caller to replace.
struct Hooks {
  /// Called five times a second between cases, and with nothing at the end. May be empty.
  std::function<void(const std::optional<Progress>&)> progress = {};
  std::function<void(double seconds)> pause = os::pause;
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
  /// paired. It will measure `jobs` families at once, and needs so many physical cores.
  Experiment(programs::Side head, std::optional<programs::Side> base, Selection selection,
             std::size_t jobs = 1);

  const std::vector<Suite>& suites() const { return suites_; }
  const programs::Side& head() const { return head_; }

  /// The planned cases, and then those that are missing.
  std::vector<Case> cases() const;

  /// Lists a case that was measured earlier as missing, if it is selected and `now` lacks it.
  void expect(CaseInfo earlier, const Plan& now);

  /// A case that was uneven earlier is timed by windows again, so that the two can be compared.
  void keep_method_of(const Case& earlier, const Plan& now);

  /// The suites whose two sides run and read the same bytes.
  std::set<std::string> identical_suites() const;

  /// Throws InputError if the selection matches nothing, in any shard.
  void require_cases() const;

  /// Keeps only the case with this name, or the only one that it matches as a pattern. Throws
  /// InputError.
  const CaseInfo& narrow_to(const std::string& name);

  /// Starts from the samples of an earlier comparison of the same sides. Throws InputError.
  void resume(const Run& earlier);

  /// The cases with their observations, and no verdicts. After Ctrl-C the run is not `complete`.
  /// The `identical` suites are measured only briefly.
  Run run(const StoppingRule& rule, const TimeLimit& limit, double window,
          std::optional<std::uint64_t> seed, const Hooks& hooks,
          const std::set<std::string>& identical = {}) const;

 private:
  void pair_suites();
  std::map<std::string, std::string> checksums() const;
  std::vector<Suite> take_moved_cases(std::vector<Plan>& bases);
  /// Adds the machine, and the notes on the programs.
  void describe(Run& run) const;

  programs::Side head_;
  std::optional<programs::Side> base_;
  Selection selection_;
  std::size_t jobs_;
  std::vector<Suite> suites_;
  std::vector<Case> missing_;
  bool any_selected_ = false;
};

/// A run that starts now, with its date and its seed.
Run new_run(std::optional<std::uint64_t> seed);

}  // namespace tare::sampling
