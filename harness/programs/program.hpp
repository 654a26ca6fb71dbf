// A program is an executable that lists cases and can be launched to measure them. `sampling` and
// `causes` see only this interface. Each folder beside this file implements it for one framework.
// Its program.cpp defines a `Framework` named FOLDER_framework, which the build finds by itself.
// harness.hpp does most of that for any program that times its own cases.
// A shell command is no executable that could be asked, and has command.hpp instead.
#pragma once

#include <cmath>
#include <memory>

#include "model/case.hpp"
#include "os/threads.hpp"
#include "programs/executable.hpp"
#include "programs/measurer.hpp"

namespace tare::programs {

/// A warm slice directly follows an untimed one that is a quarter as long.
enum class Start { cold, warm };

/// A running copy of a program. Families and variants are numbered as in its catalog. Any call may
/// throw ProgramError or os::Interrupted.
class Launch {
 public:
  virtual ~Launch() = default;
  /// Builds the data that the cases at one point of a family work on.
  virtual protocol::Workload open(std::size_t family, const Coordinates& point) = 0;
  /// Checks that a variant gives the right answer.
  virtual protocol::Checked check(std::size_t) { return {}; }
  /// Times so many calls in a row.
  virtual protocol::Timing slice(std::size_t variant, std::int64_t iterations, Start start) = 0;
  /// Makes one untimed call. Only for a program whose catalog has `reports_peak`.
  virtual protocol::Peak peak(std::size_t /*variant*/) { return {}; }
  virtual void close() {}

  /// Moves the program to the driver's core, or gives it back all that it started with.
  virtual void pin(bool /*pinned*/) {}
  /// Stops or continues all of its threads.
  virtual void freeze(bool /*frozen*/) {}
  /// Waits until all its threads but the first have gone to sleep. Nothing if they never do.
  virtual std::optional<os::ThreadSeconds> thread_seconds() { return os::ThreadSeconds(); }

  /// Under a profiler: runs the timed loop, and returns how many calls it really made.
  virtual double profile(std::size_t variant, std::int64_t iterations) {
    slice(variant, iterations, Start::cold);
    return static_cast<double>(iterations);
  }
};

/// Is told that a program has finished these cases, or with none that it has started. The program
/// waits meanwhile.
using Passed = std::function<void(const std::vector<std::size_t>&)>;

/// One case that is to run while a `Sampler` watches.
struct SampledCase {
  std::size_t family = 0;
  Coordinates point = {};
  std::size_t variant = 0;
  bool is_brief = true;          ///< It was timed by `Method::brief`.
  double seconds = 0;            ///< About how long its timed part is to last.
  double operation_seconds = 0;  ///< As measured, or 0.

  /// At least one.
  std::int64_t calls_of(double call_seconds) const {
    return std::max(1LL, std::llround(seconds / std::max(call_seconds, 1e-10)));
  }
};

/// Notes where a program's time goes. It watches the launches of the program's executable unasked.
class Sampler {
 public:
  virtual ~Sampler() = default;
  virtual void watch(os::Invocation& command) const = 0;
  /// Says that what follows is the timed part, or that it no longer is.
  virtual void set_timed(bool is_timed) = 0;
  /// Says that the timed part cannot be narrowed to the one case.
  virtual void include_other_cases() = 0;
};

class Program;

/// What the other layers may ask about a kind of program.
struct Framework {
  const char* noun;  ///< Such as "a tare suite".
  /// Whether the executable holds text that marks it as one. It is then asked as no other kind.
  bool (*marks)(const Executable&) = nullptr;
  /// Texts, any of which shows that an executable in a build has benchmarks of this kind.
  std::array<const char*, 2> signs = {};
  bool needs_mark = false;  ///< There is no way to ask a program whether it is one.
  /// The driver sizes each slice, and a launch runs many. Otherwise the program runs its own
  /// loops, has a `measurer`, and is launched only under a profiler.
  bool sliced = false;
  /// Each sample is a whole run of the program. It has no long launches and no instruction counts.
  bool runs_whole = false;
  bool has_metrics = false;  ///< Beside real time: CPU time and counters.
  bool takes_arguments = false;
  /// Each case is a family of its own, whose name is the whole of the case's.
  bool flat_names = false;
  /// Asks for the cases. Throws ProgramError if the executable does not answer as this kind.
  std::shared_ptr<Program> (*open)(Executable&, const Settings&) = nullptr;
};

class Program {
 public:
  virtual ~Program() = default;

  /// With a `profiler`, that command runs the program. Null where the framework `runs_whole`.
  virtual std::unique_ptr<Launch> launch(const os::Invocation* /*profiler*/) { return nullptr; }
  /// Like that without a profiler, but nothing is done to keep the allocator steady.
  virtual std::unique_ptr<Launch> launch_with_own_allocator() { return launch(nullptr); }
  /// Where the framework is not `sliced`. `base` is of the same one, or null.
  virtual std::unique_ptr<Measurer> measurer(Program* /*base*/) { return nullptr; }
  /// Likewise. Runs these families as briefly as it can, in the program's order. One that fails is
  /// left out.
  virtual void rehearse(const std::vector<std::size_t>& /*families*/, const Passed&) {}
  /// Runs the case in a process of its own. Returns how many operations were timed, or 0 if that is
  /// not known. Throws ProgramError.
  virtual double sample(const SampledCase&, Sampler&) { return 0; }
  /// Where the framework `runs_whole`: the families with one part can only run together.
  virtual std::string part_of(std::size_t /*family*/) const { return ""; }
  /// A launch that only keeps the GPU started, or null. Starting an idle card takes seconds.
  virtual std::unique_ptr<Launch> keep_device() { return nullptr; }
  /// Prepares both to take turns. They are of one framework.
  virtual void pair_with(Program&) {}
  /// Whether the two run the same bytes.
  virtual bool is_identical_to(const Program& other) const {
    return executable && executable->is_identical_to(*other.executable);
  }

  protocol::Catalog catalog;
  /// How the run that was to find its cases failed. The catalog lacks those that came later.
  std::optional<Note> cut_short;
  // `open_program` sets these.
  std::string name;  ///< That of its file, and so of its cases' suite.
  Metric metric;     ///< What its samples are of.
  const Framework* framework = nullptr;
  std::shared_ptr<Executable> executable;  ///< Null for a command that does more than start one.
};

/// The `open` of a framework whose programs have the class `Kind`.
template <class Kind>
std::shared_ptr<Program> make_program(Executable& executable, const Settings& settings) {
  return std::make_shared<Kind>(executable, settings);
}

const std::vector<Framework>& all_frameworks();

/// Throws InputError if the file answers as no framework's program.
std::shared_ptr<Program> open_program(const std::filesystem::path& path, const Settings& settings);

}  // namespace tare::programs
