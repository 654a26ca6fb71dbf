#include "causes/callgrind.hpp"

#include <fmt/format.h>

#include <cmath>

#include "os/files.hpp"
#include "programs/suite/program.hpp"

namespace tare::measure {
namespace {

namespace fs = std::filesystem;

constexpr double valgrind_slowdown = 20;
/// Shorter calls are repeated, so that entering the loop is under 0.2% of the count.
constexpr double least_instructions = 20'000;

class Profiler {
 public:
  Profiler(Target& target, double deadline) : target_(target), deadline_(deadline) {}

  Profile of_suite_case(const PlannedPoint& point, std::size_t variant) {
    if (!session_)
      session_ = launch_suite(under_callgrind(target_.serving_arguments()), Pinning::none);
    try {
      if (open_ != &point) {
        operations_ = session_->open(point.family, point.coordinates).operations;
        session_->check(0);
        open_ = &point;
      }
      if (variant != 0) session_->check(variant);
      session_->slice(variant, 1, Start::cold);
      Profile once = last_dump(operations_);
      const double calls =
          std::ceil(least_instructions / std::max(once.instructions * operations_, 1.0));
      if (calls == 1) return once;
      session_->slice(variant, static_cast<std::int64_t>(calls), Start::cold);
      return last_dump(operations_ * calls);
    } catch (const Refusal&) {
      session_.reset();
      open_ = nullptr;
      throw;
    }
  }

  /// The second of two repetitions, each of one iteration unless the source asks for more.
  Profile of_program_case(std::size_t index, const std::string& name) {
    if (name.find("/threads:") != std::string::npos && !name.ends_with("/threads:1"))
      refuse("it has several threads");
    const Descriptor output = memory_file();
    Invocation invocation =
        under_callgrind(target_.program()->arguments_for({index}, 2, 1e-9, output));
    invocation.discard_output = true;
    const Finished finished = run_command(invocation);
    if (!finished.ok()) refuse(with_last_words(finished.failure, finished.err));
    const Run run = results::parse_benchmark_json(results::read_file(output.path()), "its output",
                                                  {"iterations"})
                        .value_or(Run());
    if (run.cases.size() != 1 || run.cases[0].time_samples.empty())
      refuse("its iterations cannot be told");
    return last_dump(run.cases[0].time_samples.back());
  }

 private:
  [[noreturn]] static void refuse(const std::string& why) {
    throw Refusal(Outcome::failed, "error", why);
  }

  /// Google Benchmark's own calls bracket the timed loop, in any suite or program, and are named
  /// even in a stripped one that links the shared library.
  Invocation under_callgrind(const std::vector<std::string>& arguments) const {
    std::string file;
    for (const char letter : (dumps_.path() / "dump").string())
      file.append(letter == '%' ? 2 : 1, letter);
    Invocation invocation{
        {"valgrind", "--quiet", "--vgdb=no", "--tool=callgrind", "--callgrind-out-file=" + file,
         "--dump-instr=yes", "--dump-line=no", "--compress-strings=no", "--compress-pos=no",
         "--zero-before=benchmark::State::StartKeepRunning()",
         "--toggle-collect=benchmark::State::StartKeepRunning()",
         "--dump-before=benchmark::State::FinishKeepRunning()", "--toggle-collect=tare_untimed",
         "--collect-atstart=yes", target_.executable().path()}};
    invocation.words.insert(invocation.words.end(), arguments.begin(), arguments.end());
    invocation.environment = {"LD_BIND_NOW=1", "DEBUGINFOD_URLS", plain_locale};
    invocation.timeout = target_.settings().timeout * valgrind_slowdown;
    invocation.deadline = deadline_;
    return invocation;
  }

  /// Dumps are named dump.1, dump.2 and so on. This removes them all.
  Profile last_dump(double operations) const {
    std::map<long, fs::path> numbered;
    for (const auto& entry : fs::directory_iterator(dumps_.path())) {
      if (entry.path().has_extension())
        numbered[std::atol(entry.path().extension().c_str() + 1)] = entry;
    }
    if (numbered.empty())
      refuse("its timed loop cannot be found, as in a stripped, statically linked program");
    const std::string dump = results::read_file(numbered.rbegin()->second);
    for (const auto& [number, file] : numbered) fs::remove(file);
    return parse_callgrind(dump, operations);
  }

  Target& target_;
  double deadline_;
  ScratchFolder dumps_;
  std::unique_ptr<Session> session_;
  const PlannedPoint* open_ = nullptr;
  double operations_ = 1;
};

}  // namespace

std::optional<Note> lacks_valgrind() {
  if (run_command({{"valgrind", "--tool=callgrind", "--version"}}).ok()) return std::nullopt;
  return Note{
      "no-valgrind",
      "There are no instruction counts or causes, because valgrind cannot be run; install it."};
}

std::map<std::string, Profiled> profile_cases(Target& target, const Plan& plan,
                                              const std::vector<std::string>& names,
                                              double deadline) {
  std::map<std::string_view, std::pair<const PlannedPoint*, std::size_t>> places;
  for (const PlannedPoint& point : plan.points) {
    for (const auto& [variant, index] : point.cases) {
      if (!point.gpu) places[plan.cases[index].name] = {&point, variant};
    }
  }
  std::optional<Profiler> profiler;
  std::map<std::string, Profiled> profiles;
  for (const std::string& name : names) {
    if (!places.contains(name) || now() > deadline) continue;
    const auto [point, variant] = places[name];
    try {
      if (!profiler) profiler.emplace(target, deadline);
      profiles[name].profile = plan.foreign ? profiler->of_program_case(point->family, name)
                                            : profiler->of_suite_case(*point, variant);
    } catch (const std::runtime_error& error) {
      const bool illegal =
          std::string_view(error.what()).find("Illegal instruction") != std::string_view::npos;
      if (now() > deadline) break;
      profiles[name].failure =
          illegal ? "it has instructions that Callgrind cannot run, such as AVX-512's"
                  : error.what();
    }
  }
  return profiles;
}

}  // namespace tare::measure
