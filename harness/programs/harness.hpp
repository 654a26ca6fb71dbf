// A program that times its own cases, and whose results a reader parses after each whole run. A
// framework of this kind derives from `HarnessProgram` with a command line and a reader.
// harness_measurer.hpp measures all of them.
#pragma once

#include <set>

#include "programs/harness_process.hpp"
#include "programs/program.hpp"
#include "programs/shell_command.hpp"

namespace tare::programs {

/// What a run is to do. A part is the least that the framework's own filter can choose, such as a
/// test with all its benchmarks.
struct Choice {
  std::set<std::string> parts = {};  ///< Empty in the first run, which is to find all the cases.
  double seconds = tuning::harness_case;  ///< For each case, if the framework can be told.
  std::optional<int> samples = {};  ///< Instead of `samples_for`, since both sides get the same.
};

struct Printout {
  /// A case's `family` is its part, which is empty where there is no filter.
  std::vector<Case> cases;
  /// The case of each span, if that is not simply each of the measured ones in turn.
  std::vector<std::string> order = {};
  bool explains_failure = false;  ///< If the run failed, that is in the cases already.
};

/// A case as the first run showed it.
struct FoundCase {
  const std::string& name() const { return item.info.name; }
  const std::string& part() const { return item.info.family; }

  Case item;
  double seconds = 0;  ///< Of its spans.
  double share_of_core = 1;
  bool uses_threads = false;
  std::string why_apart = {};  ///< Empty if nothing speaks against turns.
};

class HarnessProgram : public Program {
 public:
  /// Exactly one of the two is given, unless the command only starts that file.
  struct Source {
    Executable* file = nullptr;
    std::optional<ShellCommand> shell = {};
  };

  /// Runs it once to find its cases, and adds those. Throws InputError.
  Printout discover(const Choice& choice = {});

  bool has_cases() const { return found.size() > (cut_short ? 1 : 0); }

  std::unique_ptr<Measurer> measurer(Program* base) override;
  void rehearse(const std::vector<std::size_t>& families, const Passed& passed) override;
  double sample(const SampledCase& wanted, Sampler& sampler) override;
  std::string part_of(std::size_t family) const override { return found.at(family).part(); }

  /// Throws ProgramError if --prepare fails.
  void start(HarnessProcess& process, const Choice& choice, const OwnClocks& clocks,
             std::size_t side, const std::function<void(os::Invocation&)>& adjust = {});
  /// Throws InputError.
  virtual Printout read(const Output& output) = 0;
  /// How many samples of each case fill the chosen time, if the framework is told that number.
  virtual int samples_for(const Choice& /*choice*/) const { return 1; }
  /// The families whose spans a run of these parts has, in turn. Empty if that is not known.
  std::vector<std::size_t> order_of(const std::set<std::string>& parts) const;

  Marks marks;
  bool takes_seconds = false;    ///< Its framework can be told those of a `Choice`.
  std::vector<FoundCase> found;  ///< In the order of the catalog.
  /// Of a command: the files that it writes and then reads, or has its results in.
  std::set<std::filesystem::path> own_files;
  bool must_run_alone = false;  ///< Two runs of it at once would disturb each other.

 protected:
  HarnessProgram(Source source, Settings settings)
      : settings_(std::move(settings)), source_(std::move(source)) {}

  /// Its results are to go into the file `report`, if it can be told that.
  virtual os::Invocation command(const Choice& /*choice*/, const std::string& /*report*/) {
    return invocation(settings_.arguments);
  }
  /// Only an executable takes `arguments`.
  os::Invocation invocation(const std::vector<std::string>& arguments);
  Executable* file() const { return executable ? executable.get() : source_.file; }

  Settings settings_;
  std::vector<std::filesystem::path> written_;  ///< By a command, in its first run.

 private:
  Output watch(const Choice& choice);
  void add_cases(const Printout& printout, const Output& output);

  Source source_;
  bool is_first_run_ = false;
  bool is_bare_ = false;  ///< Nothing is preloaded into it.
  std::vector<std::size_t> order_;
  std::vector<bool> follows_at_once_;  ///< For each span: it had no work of its own.
  bool knows_order_ = true;
};

/// Gives the cases the one part of a program that has no filter.
Printout without_parts(std::vector<Case> cases);

}  // namespace tare::programs
