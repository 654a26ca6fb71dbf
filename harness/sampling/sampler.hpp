// Gathers the samples of one suite, or of two builds of it in turns. Slices in one process share
// its addresses and are not independent, so a launch is one sample, and it serves every case that
// still needs one. An `Experiment` has a sampler for each of its suites.
//
// sampler.cpp chooses the cases of each launch. The launch then goes one of three ways:
//   sampler_visit.cpp  A suite: the driver commands slices, and sampler_windows.cpp adds windows.
//   sampler_loops.cpp  Any other program, which runs its own loops.
//   sampler_whole.cpp  Two suites on a GPU that admits only one process at a time.
// sampler_record.cpp stores what was measured, and sampler_blame.cpp deals with failures.
#pragma once

#include <cmath>

#include "sampling/long_check.hpp"
#include "sampling/plan.hpp"
#include "sampling/runner.hpp"
#include "sampling/schedule.hpp"
#include "sampling/windows.hpp"

namespace tare::sampling {

/// No case gets more launches than this from one measurement, decided or not. One whose overhead is
/// plainly higher in most launches than in others gets as many as a paired one.
inline constexpr std::size_t most_launches = 64;
inline constexpr std::size_t most_paired_launches = 400;

/// What a case's next launch must time: its change, also its overhead, or also its overhead in the
/// base. A case that has no base gets its time and its overhead from any but the first.
enum class Contrasts { none, change, overhead, base_overhead };

/// Says, from a case's samples so far, what it still needs. It is also told for how many seconds
/// slow cases have kept this one waiting.
using StoppingRule = std::function<Contrasts(const Case&, double kept_waiting)>;

class Sampler {
 public:
  /// `base` is for the cases that the plan gave one, and may be null. `window` is in seconds.
  Sampler(Plan plan, programs::Program* base, StoppingRule rule, double window, std::uint64_t seed,
          bool is_identical);

  /// The cases that need another sample.
  std::size_t undecided() const { return undecided_; }
  std::size_t launches() const { return launches_; }
  /// The seconds that do not count against a suite's default limit: those of slow cases, for as
  /// long as quick ones are undecided, or else up to five minutes of slow set-up and starts.
  double excused_seconds() const {
    return std::max(any_quick_ ? schedule_.slow_seconds() : 0, std::min(set_up_seconds_, 300.0));
  }
  /// On how the programs had to be run.
  Notes notes() const { return loops_ ? loops_->notes() : shared_->notes; }
  const std::vector<Case>& cases() const { return plan_.cases; }

  /// While other jobs measure too, the cases that need the whole machine wait: those that use
  /// threads or the GPU, and programs that run whole.
  void share_machine();
  bool has_cases_for_later() const;
  /// From now on only those cases are measured. They have `waited` for so many seconds.
  void take_machine(double waited);

  /// Adds one sample to each undecided case, in random order, for as long as `proceed` says so.
  void launch(const std::function<bool()>& proceed);

  /// Sums up the samples. Cases that never got one are skipped, with this note.
  void finish(const Note& why);

 private:
  enum class Phase { only_job, beside_other_jobs, after_other_jobs };

  /// What a case has had of this measurement, and what it still needs.
  struct CaseState {
    std::size_t launches = 0;
    Contrasts need = Contrasts::overhead;
    WindowCheck window_check = WindowCheck();
    // Where the program runs its own loops.
    LongCheck long_check = LongCheck();
    double least_seconds = INFINITY;  ///< Of any launch, since a busy machine only adds time.
    std::array<std::vector<programs::Reading>, 2> readings = {};  ///< The head's, and the base's.
  };

  /// In seconds, for one case in one launch.
  static constexpr double slow_set_up = 0.1;
  /// In seconds.
  static constexpr double gpu_slice = 2e-3;
  static constexpr double threaded_slice = 2e-3;

  /// One point's turn in one launch.
  struct Visit {
    std::size_t number;
    const PlannedPoint& point;
    double slice_seconds;
    protocol::Workload workload = {};
    protocol::Workload base_workload = {};
    Slices reference_slices = {};
  };

  /// What one side showed for one case, in a launch that it had to itself.
  struct Turn {
    protocol::Workload workload = {};
    Slices slices = {};
    std::optional<PairedSlices> against_reference = {};
    double seconds = 0;
    std::optional<programs::ProgramError> failure = {};
    Activity failed_in = {};
  };
  using Turns = std::map<std::size_t, Turn>;  ///< By the case's place in the plan.

  void choose_cases();
  Contrasts need_of(std::size_t index) const;
  Contrasts need_by_rule(std::size_t index) const;
  bool is_wanted(const PlannedPoint& point) const;
  bool is_threaded(std::size_t point) const { return shared_->threaded.contains(point); }
  std::size_t number_of(const PlannedPoint& point) const { return &point - plan_.points.data(); }
  bool needs_machine(const PlannedPoint& point) const;
  bool is_for_later(const PlannedPoint& point) const {
    return phase_ == Phase::beside_other_jobs && needs_machine(point);
  }
  bool wants_change(std::size_t index) const {
    return needs_[index] != Contrasts::none && plan_.cases[index].base;
  }
  /// Whether there are two programs, and both can start a slice warm.
  bool has_lead_in() const { return base_.has_program() && shared_->has_lead_in; }
  void launch_slices(const std::function<bool()>& proceed);
  void excuse_start(double seconds);
  void sample(std::size_t point, const std::function<bool()>& proceed);
  bool check_or_put_off(const Visit& visit, std::size_t variant);
  double sample_change(Visit& visit, std::size_t variant, Case& item);
  void sample_overheads(const Visit& visit, std::size_t variant, Contrasts need);
  void sample_alone(Visit& visit, std::size_t variant, Case& item);
  PairedSlices against_reference(Runner& runner, const Visit& visit, std::size_t variant,
                                 Case& item);
  /// Returns false if the arms can have no windows. With a `check`, the base may go without one.
  bool run_windows(const Arm* base, const Arm& head, PairedSlices& pairs, bool two_builds,
                   const WindowCheck* check);
  /// Follows the slices with windows while its check is open. If it is uneven, `pairs` then
  /// holds means and their ratio. A reference that is timed alone has no `base`.
  void include_slow_calls(std::size_t index, const Arm* base, const Arm& head, PairedSlices& pairs);
  void note_threads(const Visit& visit, std::size_t variant, Case& item);
  void sample_memory_and_counters(const Visit& visit, std::size_t variant);
  void record(Observation& into, const Slices& slices, const protocol::Workload& workload,
              bool on_gpu) const;
  /// `pairs` are of a variant and its reference, whose times have this `ratio`.
  static void record_overhead(Observation& into, const PairedSlices& pairs, double ratio);

  void launch_whole(const std::vector<std::size_t>& order, const std::function<bool()>& proceed);
  void visit_alone(Runner& runner, std::size_t point, Turns& turns);
  void time_alone(Runner& runner, const Visit& visit, std::size_t variant, Case& item, Turn& turn);
  void add_change(const PlannedPoint& point, std::size_t index, const Turn& head, const Turn& base);

  void launch_loops(const std::function<bool()>& proceed);
  void launch_loops(Length length, const std::set<std::size_t>& cases,
                    const std::function<bool()>& proceed);
  std::optional<Length> length_for(std::size_t index);
  void take_sample(std::size_t index, const programs::LoopResult& result, bool is_long);
  bool is_being_checked(std::size_t index) const;
  void note_open_check(std::size_t index);

  /// `base_works` is for a caller that has run the base too.
  void blame(const PlannedPoint& point, const programs::ProgramError& failure,
             std::optional<bool> base_works = {});
  bool runs_in_base(const PlannedPoint& point, std::size_t variant);
  void blame_base(const PlannedPoint& point, const programs::ProgramError& failure);

  Plan plan_;
  std::unique_ptr<programs::LoopTimer> loops_;  ///< Null where the driver commands slices.
  StoppingRule rule_;
  double window_;
  double long_seconds_;
  std::size_t launches_before_ordinary_;  ///< The short ones that give samples.
  std::mt19937_64 random_;
  bool counts_allocations_;  ///< Both programs can.
  bool gpu_is_exclusive_;    ///< The two programs cannot both have a context.
  std::shared_ptr<SharedByRunners> shared_ = std::make_shared<SharedByRunners>();
  Runner head_;
  Runner base_;
  std::size_t launches_ = 0;
  std::size_t undecided_ = 0;
  bool any_quick_ = true;
  bool had_ordinary_run_ = false;
  double set_up_seconds_ = 0;
  Phase phase_ = Phase::only_job;
  double waited_for_machine_ = 0;
  std::vector<Contrasts> needs_;  ///< For each case: what this launch still owes it.
  std::vector<CaseState> states_;
  Schedule schedule_{plan_.cases.size()};
};

}  // namespace tare::sampling
