// An unmodified Google Benchmark executable, version 1.7 to 1.9. Each case is a family without
// variants, and each slice is a short run of a fresh copy.
#include "programs/program.hpp"

#include <deque>

#include "formats/benchmark_file.hpp"
#include "os/command.hpp"
#include "os/files.hpp"
#include "programs/google_benchmark/names.hpp"

namespace tare::programs {
namespace {

constexpr double repetition_seconds = 250e-6;
constexpr double slow_repetition = 0.05;
constexpr double slow_start_up = 0.05;
constexpr std::size_t largest_batch = 32;

/// A program that adopts a locale with decimal commas would misread its flags and write no JSON.
constexpr const char* plain_locale = "LC_ALL=C.UTF-8";

bool declares_threads(const std::string& name) {
  return name.find("/threads:") != std::string::npos && !name.ends_with("/threads:1");
}

/// On one core, the threads of such a case would only take turns.
bool may_use_threads(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  return declares_threads(name) || has("/real_time") || has("/process_time");
}

[[noreturn]] void refuse(const os::Finished& finished, NoteCode code, const std::string& what,
                         const std::string& output) {
  throw Refusal(finished.timed_out ? NoteCode::timeout : code, os::with_last_words(what, output));
}

/// What decides the number of repetitions, which must be the same on both sides of a pair.
struct Pacing {
  double start_up = std::numeric_limits<double>::infinity();
  std::map<std::string, bool> is_slow;
  std::optional<bool> batches_are_slow;
};

class BenchmarkProgram final : public Program {
 public:
  BenchmarkProgram(Executable& file, Settings settings) : settings_(std::move(settings)) {
    const os::Finished nothing = list(file, {"--benchmark_filter=^tare matches no case$"});
    if ((nothing.err + nothing.out).find("Failed to match any benchmarks") == std::string::npos) {
      const std::string what = nothing.ok() ? "ignores --benchmark_list_tests" : nothing.failure;
      refuse(nothing, NoteCode::error, what, nothing.out + nothing.err);
    }
    const os::Finished listing = list(file, {});
    if (!listing.ok()) refuse(listing, NoteCode::error, listing.failure, listing.err);
    names = listed_names(listing.out, nothing.out);
    std::map<std::string, int> occurrences;
    for (const std::string& each : names) {
      catalog.families.push_back(
          {formats::numbered(each, ++occurrences[each]), 1, false, {}, {{}}});
    }
  }

  std::unique_ptr<Launch> launch(const os::Invocation* profiler) override;

  void pair_with(Program& other) override {
    std::shared_ptr<Pacing>& theirs = dynamic_cast<BenchmarkProgram&>(other).pacing;
    pacing->start_up = std::max(pacing->start_up, theirs->start_up);
    theirs = pacing;
  }

  /// Runs the cases in one process, for repetitions of so many `seconds`. Under a profiler, the
  /// value of each is its number of iterations. Throws Refusal if the process does not end well.
  std::map<std::size_t, Observation> run(const std::vector<std::size_t>& cases, int repetitions,
                                         double seconds, const os::CorePin* core,
                                         const os::Invocation* profiler) {
    const os::Descriptor output = os::memory_file();
    os::Invocation invocation =
        executable->command(flags_for(cases, repetitions, seconds, output), profiler);
    invocation.environment.emplace_back(plain_locale);
    invocation.discard_output = true;
    if (core != nullptr && may_use_threads(names[cases[0]])) invocation.cores = core->all_cores();

    const os::Finished finished = os::run_command(invocation);
    if (!finished.ok()) refuse(finished, NoteCode::crash, finished.failure, finished.err);
    const Metric metric =
        profiler != nullptr ? Metric{"iterations", ""} : settings_.metric.value_or(Metric());
    try {
      const auto written =
          formats::parse_benchmark_json(os::read_file(output.path()), "its output", metric);
      return results_of(cases, written.value_or(Run()));
    } catch (const InputError& error) {
      refuse(finished, NoteCode::crash, error.what(), finished.err);
    }
  }

  std::vector<std::string> names;  ///< As the program has them, so that two may be the same.
  std::shared_ptr<Pacing> pacing = std::make_shared<Pacing>();

 private:
  os::Finished list(Executable& file, const std::vector<std::string>& more) {
    std::vector<std::string> flags = settings_.arguments;
    flags.insert(flags.end(),
                 {"--benchmark_list_tests=true", "--benchmark_format=console", "--benchmark_out="});
    flags.insert(flags.end(), more.begin(), more.end());
    const double started = os::now();
    os::Invocation invocation = file.command(flags, nullptr);
    invocation.environment.emplace_back(plain_locale);
    os::Finished finished = os::run_command(invocation);
    pacing->start_up = std::min(pacing->start_up, os::now() - started);
    return finished;
  }

  std::vector<std::string> flags_for(const std::vector<std::size_t>& cases, int repetitions,
                                     double seconds, const os::Descriptor& output) const {
    // The last of two flags wins: the user may set the lengths, and not the selection. A time
    // without a unit is the one form that every version takes.
    std::vector<std::string> flags = {fmt::format("--benchmark_min_time={:.9f}", seconds),
                                      fmt::format("--benchmark_repetitions={}", repetitions)};
    flags.insert(flags.end(), settings_.arguments.begin(), settings_.arguments.end());
    std::vector<std::string> chosen(cases.size());
    std::ranges::transform(cases, chosen.begin(), [&](std::size_t index) { return names[index]; });
    flags.insert(flags.end(), {"--benchmark_filter=" + exact_filter(chosen),
                               "--benchmark_out=" + output.path(), "--benchmark_out_format=json"});
    if (cases.size() > 1) flags.emplace_back("--benchmark_enable_random_interleaving=true");
    return flags;
  }

  std::map<std::size_t, Observation> results_of(const std::vector<std::size_t>& cases,
                                                const Run& written) const {
    std::map<std::size_t, Observation> found;
    for (const std::size_t index : cases) {
      const std::string& numbered = catalog.families[index].name;
      // Two entries of one family with the same arguments are one case in the output.
      for (const Case& item : written.cases) {
        if (item.info.name == names[index]) found.emplace(index, item.head);
        if (item.info.name == numbered) found[index] = item.head;
      }
      if (!found.contains(index))
        throw Refusal(NoteCode::crash, "it wrote no result for " + numbered);
    }
    return found;
  }

  Settings settings_;
};

/// No one process: it starts as many as its slices need.
class BenchmarkLaunch final : public Launch {
 public:
  BenchmarkLaunch(BenchmarkProgram& program, const os::Invocation* profiler)
      : program_(program), pacing_(*program.pacing), profiler_(profiler) {
    if (profiler == nullptr) core_ = os::CorePin::shared();
  }

  void expect(const std::vector<std::size_t>& families) override {
    if (pacing_.start_up > slow_start_up) upcoming_.assign(families.begin(), families.end());
  }

  protocol::Workload open(std::size_t family, const Coordinates&) override {
    open_ = family;
    return {};
  }

  protocol::Timing slice(std::size_t, std::int64_t iterations, Start) override {
    if (!ready_.contains(open_)) run_batch();
    if (!ready_.contains(open_)) run_alone();
    const Observation seen = std::move(ready_.extract(open_).mapped());
    if (!seen.time) {
      const bool failed = seen.outcome == Outcome::failed;
      throw Refusal(failed ? NoteCode::error : NoteCode::skip, seen.notes[0].message);
    }
    // Noise only adds time, so the best repetition is the steadiest.
    const auto count = static_cast<double>(iterations);
    return {seen.time->low * 1e-9 * count, wall_seconds_ * count, {}};
  }

  std::optional<double> mean_over(double seconds) override {
    if (pacing_.start_up > slow_start_up || pacing_.is_slow[program_.names[open_]])
      return std::nullopt;
    const Observation seen = program_.run({open_}, 1, seconds, core_.get(), nullptr).at(open_);
    return seen.time ? std::optional(seen.time->value * 1e-9) : std::nullopt;
  }

  /// The second of two repetitions, each of one iteration unless the source asks for more.
  double profile(std::size_t, std::int64_t) override {
    if (declares_threads(program_.names[open_]))
      throw Refusal(NoteCode::error, "it has several threads");
    const Observation seen = program_.run({open_}, 2, 1e-9, nullptr, profiler_).at(open_);
    if (seen.time_samples.empty()) throw Refusal(NoteCode::error, "its iterations cannot be told");
    return seen.time_samples.back();
  }

 private:
  void timed_run(const std::vector<std::size_t>& cases, int repetitions) {
    const double started = os::now();
    for (auto& [index, seen] :
         program_.run(cases, repetitions, repetition_seconds, core_.get(), nullptr))
      ready_[index] = seen;
    wall_seconds_ = os::now() - started;
  }

  void run_alone() {
    // The source may fix the iterations or the time, so the first run asks for little.
    const auto [slow, is_new] = pacing_.is_slow.try_emplace(program_.names[open_]);
    if (is_new) {
      timed_run({open_}, 1);
      slow->second = wall_seconds_ - pacing_.start_up > slow_repetition;
      if (slow->second) return;
    }
    timed_run({open_}, slow->second ? 1 : 6);
  }

  /// One start-up serves the next cases too. If it fails, each is run alone, to find whose fault it
  /// is.
  void run_batch() {
    if (std::ranges::count(upcoming_, open_) == 0) return;
    const bool threaded = may_use_threads(program_.names[open_]);
    std::vector<std::size_t> batch;
    std::erase_if(upcoming_, [&](std::size_t index) {
      const bool alike = may_use_threads(program_.names[index]) == threaded;
      const bool fits = index == open_ || (batch.size() < largest_batch && alike);
      if (fits) batch.push_back(index);
      return fits;
    });
    try {
      if (!pacing_.batches_are_slow) {
        timed_run(batch, 1);
        pacing_.batches_are_slow = wall_seconds_ > 1.5 * pacing_.start_up + 0.1;
      }
      timed_run(batch, *pacing_.batches_are_slow ? 1 : 15);
    } catch (const Refusal&) {
      return;
    }
  }

  BenchmarkProgram& program_;
  Pacing& pacing_;
  const os::Invocation* profiler_;
  std::shared_ptr<os::CorePin> core_;
  std::deque<std::size_t> upcoming_;
  std::map<std::size_t, Observation> ready_;
  std::size_t open_ = 0;
  double wall_seconds_ = 0;
};

std::unique_ptr<Launch> BenchmarkProgram::launch(const os::Invocation* profiler) {
  return std::make_unique<BenchmarkLaunch>(*this, profiler);
}

}  // namespace

extern const Framework google_benchmark_framework = {.noun = "a Google Benchmark program",
                                                     .has_cpu_time = true,
                                                     .takes_arguments = true,
                                                     .flat_names = true,
                                                     .open = make_program<BenchmarkProgram>};

}  // namespace tare::programs
