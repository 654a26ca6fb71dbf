#include "programs/command.hpp"

#include "os/command.hpp"
#include "revisions/git.hpp"

namespace tare::programs {
namespace {

constexpr std::array<std::pair<const char*, const char*>, 3> metrics_of_commands = {
    {{"real_time", "ns"}, {"cpu_time", "ns"}, {"peak_memory", "bytes"}}};

double nanoseconds_in(const timeval& time) {
  return 1e9 * static_cast<double>(time.tv_sec) + 1e3 * static_cast<double>(time.tv_usec);
}

class CommandProgram final : public Program {
 public:
  CommandProgram(std::string command, std::filesystem::path folder, Settings settings)
      : command_(std::move(command)), folder_(std::move(folder)), settings_(std::move(settings)) {}

  std::unique_ptr<Measurer> measurer(Program* base) override;

  double sample(const SampledCase&, Sampler& sampler) override {
    prepare_and_run({"sh", "-c"}, "", &sampler);
    return 1;
  }

  Result::OfSide run_once() const try {
    if (++runs_ == 2) check_pipelines();
    const os::Finished finished = prepare_and_run({"sh", "-c"}, "");
    const rusage& used = finished.used;
    Reading reading;
    // The kernel charges CPU time in microseconds, and a ratio needs more than none.
    reading.counters = {
        {"real_time", finished.seconds * 1e9},
        {"cpu_time", std::max(1e3, nanoseconds_in(used.ru_utime) + nanoseconds_in(used.ru_stime))},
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
  using Words = std::vector<std::string>;

  /// A pipeline has the status of its last stage, and `sh` may have no way to change that. So there
  /// is one untimed run in a shell that has.
  void check_pipelines() const {
    if ((command_ + settings_.prepare.value_or("")).find('|') == std::string::npos) return;
    // A stage that SIGPIPE ends, with 141, had only written more than was wanted.
    prepare_and_run({"sh", "-c", R"sh("$(command -v bash || echo sh)" -o pipefail -c "$0"
                                    status=$?; [ $status = 141 ] || exit $status)sh"},
                    "has a pipeline with a stage that ");
  }

  /// The command becomes the last word of `shell`. `how` goes into the message of a failure.
  os::Finished prepare_and_run(const Words& shell, const std::string& how,
                               Sampler* sampler = nullptr) const {
    if (settings_.prepare) run(shell, *settings_.prepare, "its --prepare command " + how, false);
    return run(shell, command_, how.empty() ? how : "it " + how, how.empty(), sampler);
  }

  os::Finished run(Words words, const std::string& command, const std::string& subject,
                   bool is_timed, Sampler* sampler = nullptr) const {
    words.push_back(command);
    os::Invocation invocation =
        folder_.empty() ? os::Invocation{words} : revisions::inside(folder_, words);
    invocation.timeout = settings_.timeout;
    invocation.input = settings_.input;
    invocation.cores = os::all_cores();
    invocation.awaits_its_jobs = is_timed;
    if (sampler != nullptr) {
      sampler->watch(invocation);
      sampler->set_timed(true);
    }
    constexpr std::size_t kept = 1000;
    std::string last_output;
    os::Finished finished = os::run_streaming(invocation, [&](std::string_view text) {
      last_output += text.substr(text.size() - std::min(text.size(), kept));
      last_output.erase(0, last_output.size() - std::min(last_output.size(), kept));
    });
    if (finished.ok()) return finished;
    throw ProgramError(finished.timed_out ? NoteCode::timeout : NoteCode::crash,
                       os::with_last_words(subject + finished.failure, last_output));
  }

  std::string command_;
  std::filesystem::path folder_;
  Settings settings_;
  mutable std::size_t runs_ = 0;
};

/// Runs one side and then the other, never both at once: two commands may write the same files.
class CommandTimer final : public Measurer {
 public:
  CommandTimer(const CommandProgram& head, const CommandProgram* base) : head_(head), base_(base) {}

  void run(const Batch& launch, std::mt19937_64& random) override {
    const bool has_base = launch.requests.at(0).base_family.has_value();
    const bool base_first = random() % 2 == 0;
    const double started = os::now();
    Result result;
    if (has_base && base_first) result.base = base_->run_once();
    result.head = head_.run_once();
    if (has_base && !base_first) result.base = base_->run_once();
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

}  // namespace

std::shared_ptr<Program> open_command(const std::string& command,
                                      const std::filesystem::path& folder,
                                      const Settings& settings) {
  static constexpr Framework shell = {
      .noun = "a shell command", .runs_whole = true, .has_metrics = true, .flat_names = true};
  if (command.find_first_not_of(" \t\n") == std::string::npos)
    throw InputError("the command is empty; put it in quotes as a whole, as in 'cmd:make -B'");
  if (!settings.arguments.empty())
    throw InputError("a shell command takes no arguments after --; put them into the command");
  auto program = std::make_shared<CommandProgram>(command, folder, settings);
  program->name = command_name;
  program->metric = settings.metric.value_or(Metric());
  program->framework = &shell;
  program->catalog.families.push_back({command_name, 1, false, {}, {{}}});
  const auto is_chosen = [&](const auto& metric) { return metric.first == program->metric.name; };
  if (std::ranges::none_of(metrics_of_commands, is_chosen)) {
    throw InputError(
        fmt::format("--metric {}: a shell command has real_time, cpu_time and peak_memory",
                    program->metric.name));
  }
  return program;
}

}  // namespace tare::programs
