#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "programs/launch.hpp"
#include "sampling/pairing.hpp"

namespace tare::measure {

using Launcher = std::function<std::unique_ptr<Session>()>;

/// Where work that ends in a Refusal was going on.
struct Whereabouts {
  bool in_base = false;
  std::optional<std::size_t> variant = {};  ///< Nothing for the fixture.
};

/// One build's part in a measurement: its current launch, and the pace of each of its variants.
class Seat {
 public:
  /// Keeps `at_work` up to date.
  Seat(Launcher launcher, bool is_base, std::shared_ptr<Whereabouts> at_work);

  /// Ends the launch. The next one is told to expect these families.
  void relaunch(std::vector<std::size_t> families = {});

  /// `point` numbers the fixture. A `slice_seconds` of 0 is for slices that cannot be sized.
  protocol::Workload open(std::size_t point, std::size_t family, const Coordinates& coordinates,
                          double slice_seconds);
  void close();

  /// Checks the reference's output and the variant's first, so that nothing unchecked is ever
  /// timed.
  PairedSide side(std::size_t variant, Start start = Start::cold);

  /// Slices of unequal length bias a ratio by their cold starts. Pacing both sides anew from the
  /// same moments keeps one bad calibration from doing that to every launch of the run.
  void pace_by(std::size_t variant, const Slices& slices);

 private:
  Launcher launcher_;
  bool is_base_;
  std::shared_ptr<Whereabouts> at_work_;
  std::vector<std::size_t> expected_;
  std::unique_ptr<Session> session_;
  bool is_open_ = false;
  std::size_t point_ = 0;
  double slice_seconds_ = 0;
  std::set<std::size_t> checked_;
  std::map<std::pair<std::size_t, std::size_t>, double> paces_;
};

}  // namespace tare::measure
