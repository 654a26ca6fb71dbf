#include "programs/google_benchmark/program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "os/files.hpp"
#include "programs/google_benchmark/names.hpp"

namespace tare::measure {
namespace {

constexpr double repetition_seconds = 250e-6;
constexpr double slow_repetition = 0.05;
constexpr double slow_start_up = 0.05;
constexpr std::size_t largest_batch = 32;

/// On one core, the threads of such a case would only take turns.
bool may_use_threads(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  return (has("/threads:") && !name.ends_with("/threads:1")) || has("/real_time") ||
         has("/process_time");
}

}  // namespace

class BenchmarkProgram::Launches final : public Session {
 public:
  explicit Launches(BenchmarkProgram& program) : program_(program) {}

  void expect(const std::vector<std::size_t>& families) override {
    if (program_.start_up_ > slow_start_up) upcoming_.assign(families.begin(), families.end());
  }
  protocol::Workload open(std::size_t family, const Coordinates&) override {
    open_ = family;
    return {};
  }
  void check(std::size_t) override {}
  void close() override {}

  protocol::Timing slice(std::size_t, std::int64_t iterations, Start) override {
    if (!ready_.contains(open_)) run_batch();
    if (!ready_.contains(open_)) run_alone();
    const Case item = std::move(ready_.extract(open_).mapped());
    if (item.outcome == Outcome::failed)
      throw Refusal(item.outcome, "error", item.notes[0].message);
    if (!item.time) throw Refusal(Outcome::skipped, "skip", item.notes[0].message);
    // Noise only adds time, so the best repetition is the steadiest.
    const double best = item.time->low;
    const auto count = static_cast<double>(iterations);
    return {best * 1e-9 * count, wall_seconds_ * count, {}};
  }

 private:
  void timed_run(const std::vector<std::size_t>& cases, int repetitions) {
    const double started = now();
    for (auto& [index, item] : program_.run(cases, repetitions, *lease_)) ready_[index] = item;
    wall_seconds_ = now() - started;
  }

  void run_alone() {
    // The source may fix the iterations or the time, so the first launch asks for little.
    const auto [slow, is_new] = program_.pacing_->is_slow.try_emplace(program_.cases_[open_].name);
    if (is_new) {
      timed_run({open_}, 1);
      slow->second = wall_seconds_ - program_.start_up_ > slow_repetition;
      if (slow->second) return;
    }
    timed_run({open_}, slow->second ? 1 : 6);
  }

  /// One start-up serves the next cases too. If it fails, each is run alone, to find whose fault it
  /// is.
  void run_batch() {
    const auto place = std::find(upcoming_.begin(), upcoming_.end(), open_);
    if (place == upcoming_.end()) return;
    const bool threaded = may_use_threads(program_.cases_[open_].name);
    std::vector<std::size_t> batch;
    std::erase_if(upcoming_, [&](std::size_t index) {
      const bool fits =
          index == open_ || (batch.size() < largest_batch &&
                             may_use_threads(program_.cases_[index].name) == threaded);
      if (fits) batch.push_back(index);
      return fits;
    });
    try {
      std::optional<bool>& slow = program_.pacing_->batches_are_slow;
      if (!slow) {
        timed_run(batch, 1);
        slow = wall_seconds_ > 1.5 * program_.start_up_ + 0.1;
      }
      timed_run(batch, *slow ? 1 : 15);
    } catch (const Refusal&) {
      return;
    }
  }

  BenchmarkProgram& program_;
  std::shared_ptr<CoreLease> lease_ = CoreLease::shared();
  std::deque<std::size_t> upcoming_;
  std::map<std::size_t, Case> ready_;
  std::size_t open_ = 0;
  double wall_seconds_ = 0;
};

BenchmarkProgram::BenchmarkProgram(Executable& executable, Settings settings)
    : executable_(executable), settings_(std::move(settings)) {
  const Finished nothing = list({"--benchmark_filter=^tare matches no case$"});
  if ((nothing.err + nothing.out).find("Failed to match any benchmarks") == std::string::npos) {
    const std::string what = nothing.ok() ? "ignores --benchmark_list_tests" : nothing.failure;
    throw Refusal(Outcome::failed, nothing.timed_out ? "timeout" : "error",
                  with_last_words(what, nothing.out + nothing.err));
  }
  const Finished listing = list({});
  std::map<std::string, int> occurrences;
  for (const std::string& name : listed_names(listing.out, nothing.out)) {
    cases_.push_back({name, ++occurrences[name]});
  }
  if (!listing.ok()) {
    throw Refusal(Outcome::failed, listing.timed_out ? "timeout" : "error",
                  with_last_words(listing.failure, listing.err));
  }
}

Invocation BenchmarkProgram::invoke(const std::vector<std::string>& arguments) {
  Invocation invocation = executable_.fresh_copy(arguments);
  invocation.timeout = settings_.timeout;
  invocation.environment = {plain_locale};
  return invocation;
}

Finished BenchmarkProgram::list(const std::vector<std::string>& more) {
  std::vector<std::string> arguments = settings_.arguments;
  arguments.emplace_back("--benchmark_list_tests=true");
  arguments.emplace_back("--benchmark_format=console");
  arguments.emplace_back("--benchmark_out=");
  arguments.insert(arguments.end(), more.begin(), more.end());
  const double started = now();
  Finished finished = run_command(invoke(arguments));
  start_up_ = start_up_ == 0 ? now() - started : std::min(start_up_, now() - started);
  return finished;
}

protocol::Catalog BenchmarkProgram::catalog() const {
  protocol::Catalog catalog;
  catalog.foreign = true;
  for (const Entry& entry : cases_) {
    catalog.families.push_back(
        {results::numbered(entry.name, entry.occurrence), 1, false, {}, {{}}});
  }
  return catalog;
}

std::unique_ptr<Session> BenchmarkProgram::launch() { return std::make_unique<Launches>(*this); }

void BenchmarkProgram::keep_step_with(BenchmarkProgram& other) {
  start_up_ = other.start_up_ = std::max(start_up_, other.start_up_);
  other.pacing_ = pacing_;
}

std::vector<std::string> BenchmarkProgram::arguments_for(const std::vector<std::size_t>& cases,
                                                         int repetitions, double seconds,
                                                         const Descriptor& output) const {
  // The last of two flags wins: the user may set the lengths, and not the selection. A time without
  // a unit is the one form that every version takes.
  std::vector<std::string> arguments = {fmt::format("--benchmark_min_time={:.9f}", seconds),
                                        fmt::format("--benchmark_repetitions={}", repetitions)};
  arguments.insert(arguments.end(), settings_.arguments.begin(), settings_.arguments.end());
  std::vector<std::string> names;
  names.reserve(cases.size());
  for (const std::size_t index : cases) names.push_back(cases_.at(index).name);
  arguments.push_back("--benchmark_filter=" + exact_filter(names));
  arguments.push_back("--benchmark_out=" + output.path());
  arguments.emplace_back("--benchmark_out_format=json");
  return arguments;
}

std::map<std::size_t, Case> BenchmarkProgram::run(const std::vector<std::size_t>& cases,
                                                  int repetitions, const CoreLease& lease) {
  const Descriptor output = memory_file();
  std::vector<std::string> arguments =
      arguments_for(cases, repetitions, repetition_seconds, output);
  if (cases.size() > 1) arguments.emplace_back("--benchmark_enable_random_interleaving=true");
  Invocation invocation = invoke(arguments);
  invocation.discard_output = true;
  if (may_use_threads(cases_[cases[0]].name)) invocation.cores = lease.all_cores();

  const Finished finished = run_command(invocation);
  if (!finished.ok()) {
    throw Refusal(Outcome::failed, finished.timed_out ? "timeout" : "crash",
                  with_last_words(finished.failure, finished.err));
  }
  Run written;
  try {
    written = results::parse_benchmark_json(results::read_file(output.path()), "its output",
                                            settings_.metric)
                  .value_or(Run());
  } catch (const InputError& error) {
    throw Refusal(Outcome::failed, "crash", with_last_words(error.what(), finished.err));
  }
  std::map<std::size_t, Case> found;
  for (const std::size_t index : cases) {
    const std::string name = results::numbered(cases_[index].name, cases_[index].occurrence);
    // Two entries of one family with the same arguments are one case in the output.
    for (const Case& item : written.cases) {
      if (item.name == name || (item.name == cases_[index].name && !found.contains(index))) {
        found[index] = item;
      }
    }
    if (!found.contains(index))
      throw Refusal(Outcome::failed, "crash", "it wrote no result for " + name);
  }
  return found;
}

}  // namespace tare::measure
