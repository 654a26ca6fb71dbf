#include "programs/google_benchmark/program.hpp"

#include <unistd.h>

#include "os/files.hpp"
#include "os/host.hpp"
#include "programs/google_benchmark/child.hpp"
#include "programs/google_benchmark/timer.hpp"

namespace tare::programs {
namespace {

constexpr std::array<const char*, 3> length_options = {"min_time", "repetitions",
                                                       "min_warmup_time"};

bool matched_nothing(const os::Finished& finished) {
  return (finished.err + finished.out).find("Failed to match any benchmarks") != std::string::npos;
}

[[noreturn]] void refuse(const os::Finished& finished, const std::string& what,
                         const std::string& output) {
  throw ProgramError(finished.timed_out ? NoteCode::timeout : NoteCode::error,
                     os::with_last_words(what, output));
}

/// Each case that is profiled gets a process of its own.
class ProfiledLaunch final : public Launch {
 public:
  ProfiledLaunch(const BenchmarkProgram& program, const os::Invocation* profiler)
      : program_(program), profiler_(profiler) {}

  protocol::Workload open(std::size_t family, const Coordinates&) override {
    family_ = family;
    return {};
  }

  protocol::Timing slice(std::size_t, std::int64_t, Start) override {
    throw std::logic_error("a Google Benchmark program has no slices");
  }

  /// The second of two repetitions, each of one iteration unless the source asks for more.
  double profile(std::size_t, std::int64_t) override {
    if (program_.traits(family_).declares_threads)
      throw ProgramError(NoteCode::error, "it has several threads");
    Child child(program_, {family_}, {.seconds = 1e-9, .repetitions = 2, .profiler = profiler_});
    child.finish();
    const double iterations = child.results().at(family_).iterations;
    if (iterations == 0) throw ProgramError(NoteCode::error, "its iterations cannot be told");
    return iterations;
  }

 private:
  const BenchmarkProgram& program_;
  const os::Invocation* profiler_;
  std::size_t family_ = 0;
};

}  // namespace

BenchmarkProgram::BenchmarkProgram(Executable& file, Settings chosen)
    : settings(std::move(chosen)) {
  const os::Finished nothing = list_nothing(file);
  if (!matched_nothing(nothing)) {
    refuse(nothing, nothing.ok() ? "ignores --benchmark_list_tests" : nothing.failure,
           nothing.out + nothing.err);
  }
  const os::Finished listing = list(file, {});
  if (!listing.ok()) refuse(listing, listing.failure, listing.err);
  names = listed_names(listing.out, nothing.out);
  has_one_thread.resize(names.size());
  std::map<std::string, int> occurrences;
  for (const std::string& each : names)
    catalog.families.push_back({numbered(each, ++occurrences[each]), 1, false, {}, {{}}});
}

/// Options go through the environment if they can, so that the program has just the arguments of an
/// ordinary run. A script may not pass the environment on, and flags override it: those of the
/// user, and those that a program adds itself.
os::Finished BenchmarkProgram::list_nothing(Executable& file) {
  const std::string filter = "^tare matches no case$";
  takes_variables_ = !file.is_script() && !user_gave("");
  if (takes_variables_) {
    // The library empties its results file before it looks for cases.
    const os::Descriptor results = os::memory_file();
    os::checked(ftruncate(results.get(), 1));
    os::Finished finished = list(file, {{"filter", filter}, {"out", results.path()}});
    if (finished.timed_out || (matched_nothing(finished) && os::read_file(results.path()).empty()))
      return finished;
    takes_variables_ = false;
  }
  return list(file, {{"filter", filter}});
}

os::Finished BenchmarkProgram::list(Executable& file, BenchmarkOptions options) {
  options.insert({{"list_tests", "true"}, {"format", "console"}, {"out", ""}});
  const double started = os::now();
  os::Finished finished = os::run_command(command(file, options, nullptr));
  start_up_seconds = std::min(start_up_seconds, os::now() - started);
  return finished;
}

bool BenchmarkProgram::user_gave(const std::string& option) const {
  return std::ranges::any_of(settings.arguments, [&](const std::string& argument) {
    return argument.starts_with("--benchmark_" + option);
  });
}

bool BenchmarkProgram::has_lengths_from_user() const {
  return std::ranges::any_of(length_options, [&](const char* option) { return user_gave(option); });
}

os::Invocation BenchmarkProgram::command(Executable& file, const BenchmarkOptions& options,
                                         const os::Invocation* profiler) const {
  std::vector<std::string> arguments = settings.arguments;
  // A program that adopts a locale with decimal commas would misread its options and write no JSON.
  std::vector<std::string> variables = {"LC_ALL=C.UTF-8"};
  for (const auto& [option, value] : options) {
    // The last of two flags wins: the user may set the lengths, and not the selection.
    if (std::ranges::count(length_options, option) != 0 && user_gave(option)) continue;
    std::string setting = "benchmark_" + option;
    if (takes_variables_) std::ranges::transform(setting, setting.begin(), ::toupper);
    setting.append("=").append(value);
    takes_variables_ ? variables.push_back(setting) : arguments.push_back("--" + setting);
  }
  os::Invocation invocation = file.command(arguments, profiler);
  std::ranges::copy(variables, std::back_inserter(invocation.environment));
  // From 1.9.3 the library turns this off by starting the program again, which would leave both the
  // moved copy and the profiler behind.
  invocation.randomises_addresses = false;
  return invocation;
}

std::unique_ptr<Launch> BenchmarkProgram::launch(const os::Invocation* profiler) {
  return std::make_unique<ProfiledLaunch>(*this, profiler);
}

std::unique_ptr<Measurer> BenchmarkProgram::measurer(Program* base) {
  return std::make_unique<BenchmarkTimer>(*this, dynamic_cast<BenchmarkProgram*>(base));
}

void BenchmarkProgram::rehearse(const std::vector<std::size_t>& families, const Passed& passed) {
  BenchmarkTimer(*this, nullptr).rehearse(families, passed);
}

/// The preloaded library tells the sampler when the timer runs.
double BenchmarkProgram::sample(const SampledCase& wanted, Sampler&) {
  using protocol::turns::Event;
  const os::Descriptor library = os::open_own_library("libtare_turns.so");
  Child child(*this, {wanted.family}, {.seconds = wanted.seconds / 2, .library = library.path()});
  const Traits asked = traits(wanted.family);
  protocol::turns::Order order{.declared_threads = asked.declares_threads,
                               .maps_early = wanted.is_brief,
                               .own_loop = asked.loop_seconds,
                               .own_warm_up = asked.warm_up_seconds};
  // One loop of the right length saves the set-ups of all the shorter ones.
  if (wanted.operation_seconds > 0 && !asked.has_fixed_iterations && !asked.has_manual_time &&
      !asked.declares_threads && asked.loop_seconds == 0)
    order.first_iterations = wanted.calls_of(wanted.operation_seconds);
  if (!child.receive() || !child.results().empty())
    throw ProgramError(NoteCode::error, "it gives no sign of its timed loops");
  child.skip_output();
  if (child.upcoming.size() != 1) throw ProgramError(NoteCode::error, "another case has its name");
  double all_loops = 0;
  for (double last_loop = 0;;) {
    child.send(order);
    const auto report = child.receive();
    if (!report) throw ProgramError(NoteCode::crash, "it ended without a result");
    if (report->event == Event::loop_ended) all_loops += last_loop = report->loop.wall_seconds;
    const auto written = report->event == Event::wrote ? child.take_result() : std::nullopt;
    if (!written) continue;
    if (const auto failure = written->failure()) throw ProgramError(*failure);
    child.finish();
    // Only the last loop's iterations are written.
    return last_loop > 0 ? written->iterations * all_loops / last_loop : 0;
  }
}

extern const Framework google_benchmark_framework = {
    .noun = "a Google Benchmark program",
    .signs = {"benchmark_list_tests", "_ZN9benchmark"},
    .has_metrics = true,
    .takes_arguments = true,
    .flat_names = true,
    .open = make_program<BenchmarkProgram>};

}  // namespace tare::programs
