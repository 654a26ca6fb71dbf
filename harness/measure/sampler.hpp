#pragma once

#include <functional>
#include <map>
#include <memory>
#include <random>
#include <vector>

#include "measure/pairing.hpp"
#include "measure/plan.hpp"
#include "measure/session.hpp"

namespace tare::measure {

/// No case gets more launches than this, decided or not.
inline constexpr std::size_t most_launches = 64;

/// Gathers the samples of one suite. Slices in one process share its addresses and are not
/// independent, so a launch is one sample, and it serves every case that still needs one.
class Sampler {
 public:
  using Launcher = std::function<std::unique_ptr<Session>()>;
  using Decided = std::function<bool(const Case&)>;

  Sampler(Plan plan, Launcher launcher, Decided decided, std::uint64_t seed,
          double device_peak_bytes_per_second = 0);

  /// The cases that need another sample.
  std::size_t undecided() const { return undecided_; }
  std::size_t launches() const { return launches_; }
  const Plan& plan() const { return plan_; }

  /// Adds one sample to each undecided case, in random order, for as long as `proceed` says so.
  void launch(const std::function<bool()>& proceed);

  /// Marks the cases that never got a sample as skipped.
  void give_up(const Note& why);

 private:
  void choose_cases();
  void visit(std::size_t point, const std::function<bool()>& proceed);
  void sample(std::size_t point, const std::function<bool()>& proceed);
  PairedSide side(std::size_t point, std::size_t variant);
  void record(Case& item, const Slices& slices, const protocol::Workload& workload) const;
  void blame(const PlannedPoint& point, const Refusal& refusal);

  Plan plan_;
  Launcher launcher_;
  Decided decided_;
  std::mt19937_64 random_;
  double peak_;
  std::size_t launches_ = 0;
  std::size_t undecided_ = 0;
  std::vector<bool> wanted_;  ///< For each case: whether this launch still owes it a sample.
  std::map<std::pair<std::size_t, std::size_t>, double> paces_;
  std::unique_ptr<Session> session_;
  std::optional<std::size_t> running_;  ///< The variant at work, if it is not the fixture.
};

}  // namespace tare::measure
