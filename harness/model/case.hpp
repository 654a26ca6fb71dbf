#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "statistics/median.hpp"
#include "tare/suite/axis.hpp"
#include "tare/suite/kernel_record.hpp"

namespace tare {

using statistics::Estimate;
using suite::AxisValue;
using suite::Coordinates;
using suite::KernelFacts;

/// Something the user gave cannot be used. The message names the cause.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A machine class. What the compiler alone decides has no `cpu`, and only GPU cases have a `gpu`.
struct Machine {
  std::string cpu;
  std::string gpu;
  std::string compiler;
  std::string flags;

  auto operator<=>(const Machine&) const = default;
  bool same_hardware(const Machine& other) const { return cpu == other.cpu && gpu == other.gpu; }
};

struct MachineField {
  const char* name;
  std::string Machine::*member;
};
inline constexpr std::array<MachineField, 4> machine_fields = {{{"cpu", &Machine::cpu},
                                                                {"gpu", &Machine::gpu},
                                                                {"compiler", &Machine::compiler},
                                                                {"flags", &Machine::flags}}};

/// In order of precedence.
enum class Verdict {
  failed,
  missing,
  skipped,
  regressed,
  over_budget,
  inconclusive,
  improved,
  fresh,
  unchanged
};
inline constexpr std::array<std::string_view, 9> verdict_names = {
    "failed",       "missing",  "skipped", "regressed", "over-budget",
    "inconclusive", "improved", "new",     "unchanged"};

enum class Basis { paired, overhead, time };
inline constexpr std::array<std::string_view, 3> basis_names = {"paired", "overhead", "time"};

/// From best to worst.
enum class BudgetStatus { within, undecided, over };
inline constexpr std::array<std::string_view, 3> budget_status_names = {"within", "undecided",
                                                                        "over"};

inline std::string_view name_of(Verdict verdict) {
  return verdict_names.at(static_cast<std::size_t>(verdict));
}

struct Note {
  std::string code;
  std::string message;

  bool operator==(const Note&) const = default;
};

/// For one operation. A GPU case counts those on the device.
struct Allocations {
  double count = 0;
  double bytes = 0;
  bool steady = true;  ///< Every call made the same number, so the count is exact.

  bool operator==(const Allocations&) const = default;
};

/// Upper limits, but for `widest_store`, which is a lower one.
struct Limits {
  std::optional<double> overhead;
  std::optional<double> allocations;
  std::optional<double> registers;
  std::optional<double> stack;
  std::optional<double> spills;
  std::optional<double> widest_store;

  bool operator==(const Limits&) const = default;
};

struct LimitField {
  const char* name;
  std::optional<double> Limits::*member;
};
inline constexpr std::array<LimitField, 6> limit_fields = {
    {{"overhead", &Limits::overhead},
     {"allocations", &Limits::allocations},
     {"registers", &Limits::registers},
     {"stack", &Limits::stack},
     {"spills", &Limits::spills},
     {"widest_store", &Limits::widest_store}}};

struct KernelField {
  const char* name;
  int KernelFacts::*fact;
  std::optional<double> Limits::*limit;
};
inline constexpr std::array<KernelField, 4> kernel_fields = {
    {{"registers", &KernelFacts::registers, &Limits::registers},
     {"stack", &KernelFacts::stack, &Limits::stack},
     {"spills", &KernelFacts::spills, &Limits::spills},
     {"widest_store", &KernelFacts::widest_store, &Limits::widest_store}}};

struct Budget {
  Limits limits;
  BudgetStatus status = BudgetStatus::within;
  bool provisional = false;

  bool operator==(const Budget&) const = default;
};

/// Head over base.
struct Change {
  Estimate ratio;
  Basis basis = Basis::overhead;
  double threshold = 0;

  bool operator==(const Change&) const = default;
};

struct Bandwidth {
  double gigabytes_per_second = 0;
  std::optional<double> share_of_peak;

  bool operator==(const Bandwidth&) const = default;
};

enum class Outcome { measured, failed, skipped };

/// What one build showed for one case. There is one sample for each launch.
struct Measurements {
  /// Nanoseconds for one operation, or the values of the run's `metric`.
  std::vector<double> time_samples;
  std::vector<double> overhead_samples;
  std::optional<Estimate> time;
  std::optional<Estimate> overhead;
  std::optional<Allocations> allocations;
  std::optional<double> instructions;  ///< For one operation.
  std::optional<Bandwidth> bandwidth;
  std::optional<KernelFacts> kernel;

  bool operator==(const Measurements&) const = default;
};

/// All that a file of aggregates says about a case's samples, beside their centre.
struct Spread {
  double relative_deviation = 0;
  std::size_t count = 0;

  bool operator==(const Spread&) const = default;
};

struct Case : Measurements {
  // What it is.
  std::string suite;
  std::string name;
  std::string family;
  std::string variant;
  Coordinates axes;
  int version = 1;
  bool reference = false;
  bool alone = false;  ///< A reference without variants: its time is all there is to judge.
  bool starred = false;
  bool custom_size = false;  ///< At a size that `--axis` set and the suite does not declare.
  Machine machine;

  // What else was measured.
  Outcome outcome = Outcome::measured;
  std::optional<Measurements> base;    ///< In a comparison: the other side.
  std::vector<double> change_samples;  ///< Head over base, where the two were paired.
  std::optional<Spread> spread;

  // What was concluded.
  std::optional<Verdict> verdict;
  std::optional<Change> change;
  std::optional<Budget> budget;
  std::vector<Note> notes;

  std::string reason;  ///< In a baseline: why the entry was recorded.

  bool operator==(const Case&) const = default;

  bool has_note(std::string_view code) const {
    for (const Note& note : notes) {
      if (note.code == code) return true;
    }
    return false;
  }
};

inline Note not_compared(const Case& item, const Case& base) {
  return {"not-compared", "not compared: its work has changed (version " +
                              std::to_string(item.version) + ", then " +
                              std::to_string(base.version) + ")"};
}

struct Shard {
  int index = 1;
  int count = 1;

  bool operator==(const Shard&) const = default;
};

/// The contents of a result file. A baseline has the same shape, with less filled in.
struct Run {
  std::string date;
  std::string commit;
  std::string commit_date;
  std::string base;  ///< With `head`, the sides of a comparison as the user named them.
  std::string head;
  std::string base_commit;
  std::string metric;  ///< Empty for real time.
  std::string host;    ///< Only Google Benchmark's files name one.
  std::optional<Shard> shard;
  std::optional<std::uint64_t> seed;
  std::optional<double> seconds;
  bool complete = true;
  std::optional<Machine> machine;  ///< That of every case that names none itself.
  std::string gpu_driver;
  std::vector<Note> notes;
  std::vector<Case> cases;

  bool operator==(const Run&) const = default;

  void note_once(const Note& note) {
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) notes.push_back(note);
  }
};

struct TextField {
  const char* name;
  std::string Run::*member;
};
inline constexpr std::array<TextField, 7> run_text_fields = {{{"date", &Run::date},
                                                              {"commit", &Run::commit},
                                                              {"commit_date", &Run::commit_date},
                                                              {"base", &Run::base},
                                                              {"head", &Run::head},
                                                              {"base_commit", &Run::base_commit},
                                                              {"metric", &Run::metric}}};

/// These bounds keep every ratio of two measurements finite and above 0.
inline bool is_within_range(double value) { return value >= 1e-50 && value <= 1e50; }

/// Whether the values of a metric are nanoseconds.
inline bool is_time(std::string_view metric) {
  return metric.empty() || metric == "real_time" || metric == "cpu_time";
}

}  // namespace tare
