#include "causes/callgrind.hpp"

#include <cmath>

#include "os/command.hpp"
#include "os/files.hpp"
#include "os/scratch.hpp"

namespace tare::causes {
namespace {

namespace fs = std::filesystem;
using sampling::PlannedPoint;

/// Shorter calls are repeated, so that entering the loop is under 0.2% of the count.
constexpr double least_instructions = 20'000;

class Profiler {
 public:
  /// Google Benchmark's own calls bracket the timed loop, in any suite or program, and are named
  /// even in a stripped one that links the shared library.
  explicit Profiler(programs::Program& program) : program_(program) {
    std::string file;
    for (const char letter : (dumps_.path() / "dump").string())
      file.append(letter == '%' ? 2 : 1, letter);
    callgrind_.words = {
        "valgrind", "--quiet", "--vgdb=no", "--tool=callgrind", "--callgrind-out-file=" + file,
        "--dump-line=no", "--zero-before=benchmark::State::StartKeepRunning()",
        "--toggle-collect=benchmark::State::StartKeepRunning()",
        // Callgrind writes a dump as the loop ends, and leaves out a fixture's untimed work.
        "--dump-before=benchmark::State::FinishKeepRunning()", "--toggle-collect=tare_untimed",
        "--collect-atstart=yes"};
    callgrind_.environment = {"LD_BIND_NOW=1", "LC_ALL=C.UTF-8"};
  }

  /// After an error, the next case needs a new profiler.
  double of_case(const PlannedPoint& point, std::size_t variant) {
    if (!launch_) launch_ = program_.launch(&callgrind_);
    if (std::exchange(open_, &point) != &point) {
      operations_ = launch_->open(point.family, point.coordinates).operations;
      launch_->check(0);
    }
    if (variant != 0) launch_->check(variant);
    const double once = last_dump(operations_ * launch_->profile(variant, 1));
    const double calls = std::ceil(least_instructions / std::max(once * operations_, 1.0));
    if (calls == 1 || !program_.framework->sliced) return once;
    return last_dump(operations_ * launch_->profile(variant, static_cast<std::int64_t>(calls)));
  }

 private:
  /// Dumps are named dump.1, dump.2 and so on. This removes them all.
  double last_dump(double operations) const {
    std::map<long, fs::path> numbered;
    for (const auto& entry : fs::directory_iterator(dumps_.path())) {
      if (entry.path().has_extension())
        numbered[std::atol(entry.path().extension().c_str() + 1)] = entry;
    }
    if (numbered.empty())
      throw std::runtime_error(
          "its timed loop cannot be found, as in a stripped, statically linked program");
    const std::string dump = os::read_file(numbered.rbegin()->second);
    for (const auto& [number, file] : numbered) fs::remove(file);
    constexpr std::string_view mark = "\ntotals:";
    const std::size_t totals = dump.find(mark);
    if (totals == std::string::npos)
      throw std::runtime_error(
          "its profile could not be written whole; is the temporary folder full?");
    return std::strtod(&dump[totals + mark.size()], nullptr) / operations;
  }

  programs::Program& program_;
  os::ScratchFolder dumps_;
  os::Invocation callgrind_;
  std::unique_ptr<programs::Launch> launch_;
  const PlannedPoint* open_ = nullptr;
  double operations_ = 1;
};

std::string failure_in_words(const std::string& printed) {
  if (printed.find("Illegal instruction") != std::string::npos)
    return "it has instructions that Callgrind cannot run, such as AVX-512's";
  // Before release 3.20, valgrind gives up on the DWARF 5 that Clang writes.
  if (printed.find("== Valgrind: ") != std::string::npos)
    return "this valgrind cannot read its debug information; build with -gdwarf-4 in place of -g";
  return printed;
}

}  // namespace

bool has_valgrind() {
  return os::run_command({{"valgrind", "--tool=callgrind", "--version"}}).ok();
}

std::map<std::string, Counted> count_cases(const sampling::Plan& plan,
                                           const std::vector<std::string>& names) {
  const auto places = plan.places();
  std::optional<Profiler> profiler;
  std::map<std::string, Counted> counts;
  for (const std::string& name : names) {
    if (!places.contains(name)) continue;
    const auto [point, variant] = places.at(name);
    if (point->gpu) continue;
    try {
      if (!profiler) profiler.emplace(*plan.program);
      counts[name].instructions = profiler->of_case(*point, variant);
    } catch (const std::runtime_error& error) {
      profiler.reset();
      counts[name].failure = failure_in_words(error.what());
    }
  }
  return counts;
}

}  // namespace tare::causes
