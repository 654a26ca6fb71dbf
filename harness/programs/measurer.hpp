// A measurer is the one part of measuring that touches the world. It gets the requests of one
// launch, runs the head and its base, and hands back a result for each. It decides nothing about
// what is measured next, and stores no sample.
#pragma once

#include <functional>
#include <memory>
#include <random>

#include "programs/program_error.hpp"
#include "protocol/messages.hpp"

namespace tare::programs {

/// Why a launch runs a case.
enum class Purpose {
  sample,
  check,    ///< To see whether brief samples tell its cost. A suite gives a sample as well.
  company,  ///< Only for its effect on later cases.
};

/// One case of a launch. Families are numbered as in each program's catalog.
struct Request {
  /// The head is side 0, and the base side 1.
  std::optional<std::size_t> family_on(std::size_t side) const {
    return side == 0 ? family : base_family;
  }

  /// A rough reading will do, since the change does not touch the case.
  bool is_screen() const { return so_far != nullptr && so_far->touch == Touch::untouched; }

  std::size_t index = 0;  ///< The case's place in the plan, which its result repeats.
  std::size_t family = 0;
  std::optional<std::size_t> base_family = {};
  bool is_timed = true;  ///< Otherwise it runs for as short a time as it can, and has no result.
  Purpose purpose = Purpose::sample;
  Contrasts contrasts = Contrasts::change;
  const Case* so_far = nullptr;
  /// Both sides write and read it, so one must have ended before the other starts.
  std::string shared_file = {};
  /// For each side whose overhead is wanted, the family that a rule names as the case's reference.
  std::array<std::optional<std::size_t>, 2> references = {};
};

/// That reason, for the note `runs_apart`.
inline std::string sharing(const std::string& file) { return "both write and read " + file; }

/// What one side showed of one case in one launch. An `Observation` gathers these, and explains the
/// fields that it shares with them.
struct Reading {
  /// For a count that was the same in every call.
  void set_count(const std::string& name, double count) {
    counts[name] = count;
    ranges[name] = {count, count};
  }

  double value = 0;  ///< Of the run's metric, for one operation.
  std::optional<double> overhead = {};
  std::optional<double> host_time = {};
  std::optional<double> host_overhead = {};
  std::optional<double> other_clock = {};
  double thread_factor = 0;

  Counts counts = {};
  std::map<std::string, Range> ranges = {};
  bool counts_vary = false;
  /// The counts are of the timed calls and nothing else, so that a launch that differs is no fluke.
  bool counts_are_exact = false;
  Counts counters = {};
  std::vector<Counter> described_counters = {};  ///< With a unit, or a way in which they are worse.
  std::string label = {};

  protocol::Workload workload = {};
  double peak_bytes_per_second = 0;  ///< Of the GPU that it ran on.
  int cores = 0;
  bool uses_threads = false;
};

/// What a suite's window showed against the slices of the same launch.
struct WindowFinding {
  double disagreement = 1;     ///< The window's figure over that of the slices.
  bool is_misleading = false;  ///< The slices could agree with a window only by chance.
};

struct Result {
  /// Neither is there if the launch only learnt how to run the case, or was spoilt.
  struct OfSide {
    std::optional<Reading> reading = {};
    std::optional<ProgramError> failure = {};
  };

  std::size_t index = 0;
  OfSide head = {};
  OfSide base = {};
  double seconds = 0;         ///< All that the case took, without the programs' start.
  double set_up_seconds = 0;  ///< The part of that in which nothing was timed.
  double least_seconds = 0;   ///< What it would take as company.
  std::optional<double> change =
      {};  ///< If the measurer knows it better than the readings show it.
  std::optional<WindowFinding> window = {};
  std::optional<Note> remark = {};
  bool needs_machine = false;  ///< Another job would disturb it, as one that uses threads.
};

/// What one launch is to do.
struct Batch {
  std::vector<Request> requests = {};  ///< In the head's order.
  double seconds = 0;                  ///< Of each side's loop, or of a suite's window.
  bool is_long = false;                ///< Its loops stand for those of an ordinary run.
  bool has_machine = true;             ///< No other job is running.
  bool only_checks = false;            ///< Its readings are no samples, and may be less precise.
  /// Gets each result, and returns whether to go on.
  std::function<bool(const Result&)> take = {};
};

/// It learns from each launch how to run the next.
class Measurer {
 public:
  virtual ~Measurer() = default;
  /// Throws os::Interrupted or os::OutOfTime.
  virtual void run(const Batch& batch, std::mt19937_64& random) = 0;
  /// One for another job, which may run other cases at the same time. Null if that is not safe.
  virtual std::unique_ptr<Measurer> for_another_job() const { return nullptr; }
  /// On how the programs had to be run.
  virtual Notes notes() const { return {}; }
};

}  // namespace tare::programs
