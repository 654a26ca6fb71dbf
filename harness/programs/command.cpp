#include "programs/command.hpp"

#include <iterator>
#include <sstream>

#include "programs/command_results.hpp"
#include "programs/printed_cases.hpp"
#include "revisions/git.hpp"

namespace tare::programs {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 3> metrics_of_commands = {
    {{"real_time", "ns"}, {"cpu_time", "ns"}, {"peak_memory", "bytes"}}};

class CommandProgram final : public Program {
 public:
  explicit CommandProgram(ShellCommand command) : command_(std::move(command)) {
    catalog.families.push_back({command_name, 1, false, {}, {{}}});
  }

  std::unique_ptr<Measurer> measurer(Program* base) override;

  double sample(const SampledCase&, Sampler& sampler) override {
    run(&sampler);
    return 1;
  }

  Result::OfSide run_once() const try {
    if (cut_short) throw ProgramError(cut_short->code, cut_short->message);
    const os::Finished finished = run(nullptr);
    const rusage& used = finished.used;
    Reading reading;
    // The kernel charges CPU time in microseconds, and a ratio needs more than none.
    reading.counters = {{"real_time", finished.seconds * 1e9},
                        {"cpu_time", std::max(1e3, 1e9 * os::cpu_seconds_in(used))},
                        {"peak_memory", 1024.0 * static_cast<double>(used.ru_maxrss)}};
    if (metric.is_time())
      reading.other_clock = reading.counters[metric.is_real_time() ? "cpu_time" : "real_time"];
    reading.value = reading.counters.extract(metric.name).mapped();
    for (const auto& [counter, unit] : metrics_of_commands) {
      if (counter != metric.name)
        reading.described_counters.push_back({counter, reading.counters.at(counter), unit});
    }
    return {reading};
  } catch (const ProgramError& failure) {
    return {.failure = failure};
  }

 private:
  os::Finished run(Sampler* sampler) const {
    command_.prepare();
    os::Invocation invocation = command_.invocation();
    invocation.awaits_its_jobs = true;
    if (sampler != nullptr) {
      sampler->watch(invocation);
      sampler->set_timed(true);
    }
    return run_or_fail(invocation, "");
  }

  ShellCommand command_;
};

/// Runs one side and then the other, never both at once: two commands may write the same files.
class CommandTimer final : public Measurer {
 public:
  CommandTimer(const CommandProgram& head, const CommandProgram* base) : head_(head), base_(base) {}

  void run(const Batch& launch, std::mt19937_64& random) override {
    const bool has_base = launch.requests.at(0).base_family && base_ != nullptr;
    const bool base_first = random() % 2 == 0;
    const double started = os::now();
    Result result;
    if (has_base && base_first) result.base = base_->run_once();
    result.head = head_.run_once();
    if (has_base && !base_first) result.base = base_->run_once();
    if (launch.requests[0].base_family && !has_base)
      result.base.failure = ProgramError(NoteCode::error, "it prints cases of its own");
    result.seconds = os::now() - started;
    launch.take(result);
  }

 private:
  const CommandProgram& head_;
  const CommandProgram* base_;
};

std::unique_ptr<Measurer> CommandProgram::measurer(Program* base) {
  return std::make_unique<CommandTimer>(*this, dynamic_cast<CommandProgram*>(base));
}

/// A command that only starts a compiled program gets fresh copies of it, as any other program
/// does. One file that runs in both sides' folders would seem to be unchanged, and is left to the
/// shell.
std::shared_ptr<Program> open_with_pattern(const ShellCommand& command) {
  static const Pattern plain_words(R"(^ *[\w.+-]*/[\w./+-]*( [\w ./+=:,-]*)?$)");
  std::istringstream text(command.text);
  const std::vector<std::string> words(std::istream_iterator<std::string>(text), {});
  const std::filesystem::path path = command.folder / words.at(0);
  if (!plain_words.matches(command.text) || !is_compiled(path) ||
      (!command.folder.empty() &&
       !os::lies_in(std::filesystem::canonical(path), std::filesystem::canonical(command.folder))))
    return open_printed_cases({.shell = command}, command.settings);
  Settings settings = command.settings;
  settings.arguments.assign(words.begin() + 1, words.end());
  const auto file = std::make_shared<Executable>(path, settings);
  if (!command.folder.empty()) file->surroundings() = revisions::inside(command.folder, {});
  if (settings.fixed_layout) file->fix_layout("--fixed-layout");
  auto program = open_printed_cases({file.get(), command}, settings);
  program->executable = file;
  return program;
}

std::shared_ptr<Program> open_as_it_prints(const ShellCommand& command) {
  if (command.settings.cases) return open_with_pattern(command);
  const Metric metric = command.settings.metric.value_or(Metric());
  if (auto pytest = command.settings.is_one_case ? nullptr : open_pytest_benchmark(command))
    return pytest;
  auto results = look_for_results(command);
  if (results->has_cases()) return results;
  if (!results->cut_short && std::ranges::count(metrics_of_commands, metric.name,
                                                [](auto& one) { return one.first; }) == 0) {
    throw InputError(fmt::format(
        "--metric {}: a shell command has real_time, cpu_time and peak_memory", metric.name));
  }
  auto program = std::make_shared<CommandProgram>(command);
  program->cut_short = results->cut_short;
  return program;
}

}  // namespace

void check_command(const std::string& command, const Settings& settings) {
  if (command.find_first_not_of(" \t\n") == std::string::npos)
    throw InputError("the command is empty; put it in quotes as a whole, as in 'cmd:make -B'");
  if (!settings.arguments.empty())
    throw InputError("a shell command takes no arguments after --; put them into the command");
}

std::shared_ptr<Program> open_command(const std::string& command,
                                      const std::filesystem::path& folder,
                                      const Settings& settings) {
  static constexpr Framework shell = {
      .noun = "a shell command", .runs_whole = true, .has_metrics = true, .flat_names = true};
  check_command(command, settings);
  auto program = open_as_it_prints({command, folder, settings});
  program->name = command_name;
  program->metric = settings.metric.value_or(Metric());
  program->framework = &shell;
  return program;
}

}  // namespace tare::programs
