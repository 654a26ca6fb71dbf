#include "programs/catch2/timer.hpp"

#include <span>

#include "os/threads.hpp"

namespace tare::programs {
namespace {

/// One side's part in a launch.
struct Catch2Side {
  Catch2Side(const Catch2Program& own, const std::vector<Request>& requests, std::size_t side)
      : program(own) {
    for (const Request& request : requests) {
      const auto family = request.family_on(side);
      if (family && program.found[*family].seen.measured())
        tests.insert(program.found[*family].test);
    }
    // A test runs all of its benchmarks, asked for or not.
    for (const formats::Catch2Case& each : program.found) {
      if (!tests.contains(each.test)) continue;
      upcoming.push_back(each.name);
      seconds_of_a_sample += seconds_per_sample(each);
    }
  }

  bool is_running() const { return process && !process->has_ended(); }

  /// The benchmarks that it has yet to time. A test that fails may leave some out, which only makes
  /// the two sides' turns lie further apart.
  std::span<const std::string> remaining() const {
    const std::size_t done = is_running() ? process->benchmarks_reached() - 1 : upcoming.size();
    return std::span(upcoming).subspan(std::min(done, upcoming.size()));
  }

  void read_report() try {
    if (process) cases = process->cases();
  } catch (const ProgramError& error) {
    failure = error;
  }

  /// Neither a reading nor a failure, where an earlier test ended the process.
  Result::OfSide result_for(std::size_t family) const {
    const formats::Catch2Case& wanted = program.found[family];
    const auto error_from = [](const Note& why) { return ProgramError(why.code, why.message); };
    if (!wanted.seen.measured()) return {.failure = error_from(wanted.seen.notes.at(0))};
    if (failure) return {.failure = failure};
    for (const formats::Catch2Case& each : cases) {
      if (each.test == wanted.test && !each.seen.measured())
        return {.failure = error_from(each.seen.notes.at(0))};
      if (each.name != wanted.name) continue;
      // Catch2 takes the clock's cost off, which can leave nothing of an empty benchmark.
      const double nanoseconds = std::max(0.01, each.seen.time ? each.seen.time->value : 0);
      return {Reading{.value = nanoseconds, .uses_threads = threaded.contains(each.name)}};
    }
    const auto ended_it = [](const auto& each) { return !each.seen.measured(); };
    if (std::ranges::any_of(cases, ended_it)) return {};
    return {.failure = ProgramError(NoteCode::skip, "its test did not come to it again")};
  }

  const Catch2Program& program;
  std::set<std::string> tests;
  std::vector<std::string> upcoming;
  double seconds_of_a_sample = 0;
  std::unique_ptr<Catch2Process> process;
  std::set<std::string> threaded;  ///< The benchmarks in which it had workers.
  std::vector<formats::Catch2Case> cases;
  std::optional<ProgramError> failure;
};

/// Those that time their benchmark next: both if it is the same, and else one that the other side
/// will not come to.
std::vector<Catch2Side*> next_in_turn(std::span<Catch2Side> sides) {
  std::vector<Catch2Side*> running;
  for (Catch2Side& side : sides) {
    if (side.is_running()) running.push_back(&side);
  }
  if (running.size() < 2) return running;
  const auto head = sides[0].remaining();
  const auto base = sides[1].remaining();
  if (head.empty() || base.empty() || head[0] == base[0]) return running;
  return {running[std::ranges::count(base, head[0]) == 0 ? 0 : 1]};
}

/// Adds to the `seconds` of each benchmark. One that has not been watched yet, or that uses
/// threads, has all cores.
void time_in_turns(std::span<Catch2Side> sides, int samples, std::map<std::string, double>& seconds,
                   std::map<std::string, bool>& uses_threads, std::mt19937_64& random) {
  std::vector<Catch2Process*> processes;
  for (Catch2Side& side : sides) {
    if (side.tests.empty()) continue;
    side.process = side.program.start(side.tests, samples);
    processes.push_back(side.process.get());
  }
  for (;;) {
    Catch2Process::run_to_next_benchmark(processes);
    std::vector<Catch2Side*> next = next_in_turn(sides);
    if (next.empty()) return;
    std::ranges::shuffle(next, random);
    const auto upcoming = next[0]->remaining();
    const std::string name = upcoming.empty() ? "" : upcoming[0];
    const auto [known, is_first] = uses_threads.emplace(name, false);
    const bool has_threads = is_first || known->second;
    const auto core = os::CorePin::shared();
    for (Catch2Side* side : next) {
      const double started = os::now();
      const pid_t process = side->process->id();
      const os::ThreadSeconds before = os::thread_seconds(process);
      if (!has_threads) core->pin(process);
      side->process->time_benchmark();
      seconds[name] += os::now() - started;
      if (!side->is_running()) continue;
      if (!has_threads) os::CorePin::unpin(process);
      if (!os::thread_seconds(process).since(before).others_work()) continue;
      known->second = true;
      side->threaded.insert(name);
    }
  }
}

}  // namespace

void Catch2Timer::run(const Batch& launch, std::mt19937_64& random) {
  std::vector<Request> requests = launch.requests;
  std::erase_if(requests, [](const Request& request) { return !request.is_timed; });
  std::vector<Catch2Side> sides;
  for (std::size_t side = 0; side != 2 && programs_.at(side) != nullptr; ++side)
    sides.emplace_back(*programs_.at(side), requests, side);

  // All benchmarks have the same number of samples: 15 ms of them, if a second allows that.
  const double dearest =
      std::max(sides.front().seconds_of_a_sample, sides.back().seconds_of_a_sample);
  const int samples = static_cast<int>(std::clamp(1 / dearest, 1.0, 500.0));
  std::map<std::string, double> seconds;
  if (std::ranges::all_of(requests, [](auto& request) { return request.shared_file.empty(); })) {
    time_in_turns(sides, samples, seconds, uses_threads_, random);
  } else {
    const std::size_t first = random() % 2;
    for (std::size_t k = 0; k != sides.size(); ++k)
      time_in_turns({&sides[(first + k) % sides.size()], 1}, samples, seconds, uses_threads_,
                    random);
  }
  for (Catch2Side& side : sides) side.read_report();

  for (const Request& request : requests) {
    Result result{request.index, sides[0].result_for(request.family)};
    if (request.base_family) {
      result.base = sides.back().result_for(*request.base_family);
      if (!result.base.reading) result.head.reading.reset();
    }
    if (!request.shared_file.empty())
      result.remark = note(NoteCode::runs_apart, sharing(request.shared_file));
    result.seconds = seconds[programs_[0]->found[request.family].name];
    launch.take(result);
  }
}

}  // namespace tare::programs
