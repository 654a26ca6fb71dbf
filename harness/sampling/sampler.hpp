#pragma once

#include <functional>
#include <memory>
#include <random>
#include <vector>

#include "sampling/plan.hpp"
#include "sampling/runner.hpp"

namespace tare::measure {

/// No case gets more launches than this from one measurement, decided or not.
inline constexpr std::size_t most_launches = 64;
inline constexpr std::size_t most_paired_launches = 400;

/// The fewest launches that give an interval, and all that most cases take.
inline constexpr std::size_t usual_launches = 8;

/// What a case's next launch must measure. Each includes those before it. A case that has no base
/// gets its time and its overhead from any but the first.
enum class Need { nothing, change, overhead, base_overhead };

/// Gathers the samples of one suite, or of two builds of it in alternation. Slices in one process
/// share its addresses and are not independent, so a launch is one sample, and it serves every case
/// that still needs one.
class Sampler {
 public:
  using Rule = std::function<Need(const Case&)>;

  struct Builds {
    Launcher head;
    Launcher base = {};  ///< For the cases that `pair_up` gave a base.
    double device_peak_bytes_per_second = 0;
    bool both_lead_in = false;
  };

  Sampler(Plan plan, const Builds& builds, Rule rule, std::uint64_t seed);

  /// The cases that need another sample.
  std::size_t undecided() const { return undecided_; }
  std::size_t launches() const { return launches_; }
  const Plan& plan() const { return plan_; }

  /// Adds one sample to each undecided case, in random order, for as long as `proceed` says so.
  void launch(const std::function<bool()>& proceed);

  /// Marks the cases that never got a sample as skipped.
  void give_up(const Note& why);

 private:
  /// What a case has had of this measurement, and what it still needs.
  struct Account {
    std::size_t launches = 0;
    double seconds = 0;
    Need need = Need::overhead;
  };

  /// One point's turn in one launch.
  struct Visit {
    std::size_t number;
    const PlannedPoint& point;
    double slice_seconds;
    protocol::Workload workload = {};
    protocol::Workload base_workload = {};
    Slices reference_slices = {};
  };

  void choose_cases();
  bool is_wanted(const PlannedPoint& point) const;
  void sample(std::size_t point, const std::function<bool()>& proceed);
  void sample_change(Visit& visit, std::size_t variant, Case& item);
  void sample_overheads(const Visit& visit, std::size_t variant, Need need);
  void sample_alone(Visit& visit, std::size_t variant, Case& item);
  PairedSlices against_reference(Seat& seat, const Visit& visit, std::size_t variant, Case& item);
  void record(Measurements& into, const Slices& slices, const protocol::Workload& workload,
              bool on_gpu) const;
  void blame(const PlannedPoint& point, const Refusal& refusal);
  bool runs_in_base(const PlannedPoint& point, std::size_t variant);
  void blame_base(const PlannedPoint& point, const Refusal& refusal);

  Plan plan_;
  Rule rule_;
  std::mt19937_64 random_;
  double peak_;
  bool lead_in_;
  std::shared_ptr<Whereabouts> at_work_ = std::make_shared<Whereabouts>();
  Seat head_;
  Seat base_;
  std::size_t launches_ = 0;
  std::size_t undecided_ = 0;
  std::vector<Need> needs_;  ///< For each case: what this launch still owes it.
  std::vector<Account> accounts_;
};

}  // namespace tare::measure
