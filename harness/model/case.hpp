// A case is one thing that is timed, such as one variant of a family at one size. It has three
// parts, which three layers fill in turn: what it is (`programs`), what was observed of it
// (`sampling`), and what that means (`judge`).
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <optional>

#include "model/error.hpp"
#include "model/frame.hpp"
#include "model/metric.hpp"
#include "model/tuning.hpp"
#include "tare/suite/axis.hpp"

namespace tare {

using suite::AxisValue;
using suite::Coordinates;

/// A machine class. What the compiler alone decides has no `cpu`, and only GPU cases have a `gpu`.
struct MachineClass {
  std::string cpu;
  std::string gpu;
  std::string compiler;
  std::string flags;

  auto operator<=>(const MachineClass&) const = default;
  bool same_hardware(const MachineClass& other) const {
    return cpu == other.cpu && gpu == other.gpu;
  }
  bool is_of_kernels() const { return cpu.empty() && gpu.empty(); }
  /// Of a file that says nothing of the machine.
  static MachineClass unknown() { return {"an unknown CPU", "", "", ""}; }
  /// Only its files name a GPU and no CPU.
  bool is_from_nvbench() const { return cpu.empty() && !gpu.empty(); }
};

inline constexpr std::array<std::pair<const char*, std::string MachineClass::*>, 4> machine_fields =
    {{{"cpu", &MachineClass::cpu},
      {"gpu", &MachineClass::gpu},
      {"compiler", &MachineClass::compiler},
      {"flags", &MachineClass::flags}}};

/// What a case is, before anything is measured.
struct CaseInfo {
  std::string suite;
  std::string name;
  std::string family = {};
  std::string variant = {};
  Coordinates axes = {};
  int version = 1;
  bool reference = false;    ///< The hand-written loop that its family's variants are held against.
  bool alone = false;        ///< A reference without variants: its time is all there is to judge.
  bool starred = false;      ///< It promises to cost nothing over its reference.
  bool custom_size = false;  ///< At a size that `--axis` set and the suite does not declare.
  bool kernel = false;       ///< A compiled CUDA kernel, which has counts and no time.
  MachineClass machine = {};
  std::string size_axis = {};     ///< That against which its rates are drawn, if it has any.
  std::string held_against = {};  ///< The name of its reference, if a rule gave it one.

  /// Its framework gives it only a name, from which its family and its axes follow.
  bool is_flat() const { return variant.empty() && !machine.is_from_nvbench(); }
  std::pair<std::string, std::string> identity() const { return {suite, name}; }
  bool operator==(const CaseInfo&) const = default;
};

/// `missing` is a case of the base or the baseline that the head no longer has.
enum class Outcome { measured, failed, skipped, missing };

/// All that a file of aggregates says about a case's samples, beside their centre.
struct Spread {
  double relative_deviation = 0;
  std::size_t count = 0;

  bool operator==(const Spread&) const = default;
};

struct Bandwidth {
  double gigabytes_per_second = 0;
  std::optional<double> share_of_peak;

  bool operator==(const Bandwidth&) const = default;
};

/// How long the host takes to queue a GPU case's work. The fields are those of an `Observation`,
/// whose own tell of the device.
struct HostTime {
  std::vector<double> time_samples = {};
  std::vector<double> overhead_samples = {};
  std::optional<Estimate> time = {};
  std::optional<Estimate> overhead = {};

  bool operator==(const HostTime&) const = default;
};

/// How a case is timed, from the quickest way to the one most like an ordinary run of its program.
enum class Method {
  brief,           ///< For a few milliseconds.
  at_length,       ///< For long enough to include its occasional slow calls.
  at_full_length,  ///< For as long as in an ordinary run, however many cases there are.
  after_others,    ///< At length, after the cases before it have run briefly.
  in_full_run,     ///< At length, after the cases before it have run at length too.
};
inline constexpr std::array<std::string_view, 5> method_names = {
    "brief", "at-length", "at-full-length", "after-others", "in-full-run"};

/// Whether a case's method was shown to tell the cost that an ordinary run has.
enum class Check { passed, pending, doubtful };

/// What one program showed for one case. There is one sample for each launch.
struct Observation {
  Outcome outcome = Outcome::measured;
  Notes notes = {};                       ///< Unless it was measured, the first says why not.
  std::vector<double> time_samples = {};  ///< Of the run's metric, for one operation.
  std::vector<double> overhead_samples = {};
  std::optional<Estimate> time = {};
  std::optional<Estimate> overhead = {};  ///< Its time over its reference's.
  std::optional<Spread> spread = {};
  std::optional<Bandwidth> bandwidth = {};
  Counts counts = {};
  Counts counters = {};      ///< The program's own. Google Benchmark's include its rates.
  std::string label = {};    ///< What it gave to SetLabel.
  double batch = 1;          ///< The operations in one call. Files do not keep it.
  bool counts_vary = false;  ///< Its calls did not all make the same number of allocations.
  std::map<std::string, Range> ranges = {};  ///< Of the amounts of memory in `counts` that varied.
  std::map<std::string, CounterDetails> counter_details = {};
  std::optional<double> gigaflops = {};  ///< For each second.
  std::optional<double> speed_up = {};   ///< Over the same case with one thread.
  int cores = 0;  ///< How many it had, if it or its family uses threads. Otherwise it had one.
  bool uses_threads = false;
  /// Where the program gives both the real time and the CPU time: for each sample of one, the
  /// other. It has one value if there is only a `time`.
  std::vector<double> other_clock = {};
  /// Releases of Google Benchmark divide some figures by the case's threads and some not. This is
  /// how many times these are what its release 1.8 would report, or 0 if that does not arise.
  double thread_factor = 0;
  HostTime host = {};             ///< Empty, unless the case is timed on a GPU by events.
  Method method = Method::brief;  ///< This and the next are the head's, and hold for its base too.
  Check check = Check::passed;

  bool measured() const { return outcome == Outcome::measured; }
  bool is_zero() const { return time && time->value == 0; }  ///< Only a counter can be.
  Range range_of(const std::string& count) const;
  /// Whether the bytes that its calls allocated differed by more than this share.
  bool memory_varies(double threshold) const;
  /// Widens the range of a count, before the count itself takes in the new values.
  void extend_range(const std::string& count, const Range& seen);
  void add_counter(const Counter& counter);
  /// Sets each `time` and `overhead` from its samples.
  void summarise();
  void forget_samples();
  /// Converts its figures to those of a release with another `thread_factor`.
  void convert_to(double factor);
  bool operator==(const Observation&) const = default;
};

/// In order of precedence. `fresh` is spelt "new".
enum class Verdict {
  failed,
  missing,
  skipped,
  regressed,
  over_budget,
  inconclusive,
  improved,
  fresh,
  not_slower,
  unchanged
};
inline constexpr std::array<std::string_view, 10> verdict_names = {
    "failed",       "missing",  "skipped", "regressed",  "over-budget",
    "inconclusive", "improved", "new",     "not-slower", "unchanged"};

inline std::string_view name_of(Verdict verdict) {
  return verdict_names[static_cast<int>(verdict)];
}

/// Whether a case was compared and shown to be no worse, without being shown to be better.
inline bool is_cleared(std::optional<Verdict> verdict) { return verdict >= Verdict::not_slower; }

/// What a change is a ratio of: times taken in turns, or else overheads or times taken apart.
enum class Basis { paired, overhead, time };
inline constexpr std::array<std::string_view, 3> basis_names = {"paired", "overhead", "time"};

struct Change {
  Estimate ratio;  ///< Above 1 is worse, for every metric.
  Basis basis = Basis::overhead;
  double threshold = 0;
  bool on_host = false;  ///< It is of a GPU case's `HostTime`, since that gave the verdict.

  bool operator==(const Change&) const = default;
};

/// From best to worst.
enum class BudgetStatus { within, undecided, over };
inline constexpr std::array<std::string_view, 3> status_names = {"within", "undecided", "over"};

/// The worst figures that a case may have.
struct Limits {
  std::optional<double> overhead;
  Counts counts = {};

  bool operator==(const Limits&) const = default;
};

struct Budget {
  Limits limits;
  BudgetStatus status = BudgetStatus::within;
  bool provisional = false;

  bool operator==(const Budget&) const = default;
};

/// What a case's next sample must time: its change, also its overhead, or also its overhead in the
/// base. A case that has no base gets its time and its overhead from any but `none`.
enum class Contrasts { none, change, overhead, base_overhead };

/// How much it matters that a case is measured further.
enum class Urgency {
  none,
  gain,     ///< It passes, and looks clearly faster.
  doubt,    ///< It is undecided.
  suspect,  ///< It looks slower than it may be.
  alarm,    ///< It looks so much slower that the command fails unless the case is decided.
};

/// What a case still lacks. With an urgency and no contrasts, that is only its method's check.
struct Need {
  Urgency urgency = Urgency::none;
  Contrasts contrasts = Contrasts::none;
  bool is_screen = false;    ///< The change does not touch the case, so its method needs no check.
  bool is_optional = false;  ///< It passes without a further sample.

  bool operator==(const Need&) const = default;
};

/// What was concluded about a case. It is empty in a baseline, and until the case is judged.
struct Assessment {
  std::optional<Verdict> verdict;
  std::optional<Change> change = {};
  std::optional<Budget> budget = {};
  Notes notes = {};                 ///< With the observation's own.
  Need need = {};                   ///< Only while the case is being measured.
  std::optional<Frame> cause = {};  ///< The first place that its causes name, without its text.
  std::vector<FlameBox> flame = {};

  bool operator==(const Assessment&) const = default;
};

/// Whether a change can reach a case. An `identical` one is untouched, and its code has not moved.
enum class Touch { unknown, touched, untouched, identical };
inline constexpr std::array<std::string_view, 4> touch_names = {"unknown", "touched", "untouched",
                                                                "identical"};

struct Case {
  CaseInfo info;
  Observation head = {};                    ///< From the program that is being judged.
  std::optional<Observation> base = {};     ///< In a comparison, from the other side.
  std::vector<double> change_samples = {};  ///< Head over base, where the two took turns.
  Assessment assessment = {};
  std::string reason = {};              ///< In a baseline: why the entry was recorded.
  std::vector<std::string> spent = {};  ///< In a baseline: the acceptances that it has taken in.
  Touch touch = Touch::unknown;

  std::optional<Verdict> verdict() const { return assessment.verdict; }
  /// Whether it passed only because the change does not touch it, so that its ratio means nothing.
  bool was_screened() const { return touch >= Touch::untouched && verdict() == Verdict::unchanged; }
  const Notes& notes() const { return verdict() ? assessment.notes : head.notes; }
  bool has_note(NoteCode code) const { return tare::has_note(notes(), code); }
  bool operator==(const Case&) const = default;
};

using TakeCase = std::function<void(Case)>;

/// For each bound of the interval that is reported, and that clears a case: 95% together.
inline constexpr double interval_error = 0.025;

/// The median with that interval, or with the samples' range while they are too few for one.
Estimate reported_interval(const std::vector<double>& samples);

/// Gives `item` the observation of the same case in the base, or a note if its version changed.
void set_base(Case& item, const Case& in_base);

/// What turns a figure with one `thread_factor` into one with another.
inline double conversion(double from, double to) { return from == 0 || to == 0 ? 1 : to / from; }

/// The name of a case whose name several have: the second is NAME#2.
std::string numbered(const std::string& name, int occurrence);
void number_namesakes(std::vector<Case>& cases);

/// Only their order tells such cases apart, and that says nothing once one is added or removed. So
/// each gets their number as its version. `names` are those of one suite, with their versions.
void version_namesakes(const std::map<std::string, int*>& names);
void version_namesakes(std::vector<Case>& cases);

/// Why a case cannot be compared with its earlier version.
Note version_note(const CaseInfo& now, const CaseInfo& before);

/// How to get more samples into a stored file.
std::string more_repetitions(const CaseInfo& info);

/// The case that the head lacks. It keeps its names and its version.
Case missing_case(CaseInfo info);

/// These bounds keep every ratio of two measurements finite and above 0.
inline bool is_within_range(double value) { return value >= 1e-50 && value <= 1e50; }

}  // namespace tare
