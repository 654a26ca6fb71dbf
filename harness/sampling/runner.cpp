#include "sampling/runner.hpp"

namespace tare::measure {

Seat::Seat(Launcher launcher, bool is_base, std::shared_ptr<Whereabouts> at_work)
    : launcher_(std::move(launcher)), is_base_(is_base), at_work_(std::move(at_work)) {}

void Seat::relaunch(std::vector<std::size_t> families) {
  session_.reset();
  is_open_ = false;
  expected_ = std::move(families);
}

protocol::Workload Seat::open(std::size_t point, std::size_t family, const Coordinates& coordinates,
                              double slice_seconds) {
  *at_work_ = {is_base_};
  if (!session_) {
    session_ = launcher_();
    session_->expect(expected_);
  }
  point_ = point;
  slice_seconds_ = slice_seconds;
  checked_.clear();
  is_open_ = true;
  return session_->open(family, coordinates);
}

void Seat::close() {
  *at_work_ = {is_base_};
  if (std::exchange(is_open_, false)) session_->close();
}

PairedSide Seat::side(std::size_t variant, Start start) {
  for (const std::size_t each : {std::size_t{0}, variant}) {
    *at_work_ = {is_base_, each};
    if (checked_.insert(each).second) session_->check(each);
  }
  const Side run = [this, variant, start](std::int64_t iterations) {
    *at_work_ = {is_base_, variant};
    return session_->slice(variant, iterations, start);
  };
  double& pace = paces_[{point_, variant}];
  if (pace == 0) pace = slice_seconds_ == 0 ? 1 : calibrate(run, slice_seconds_);
  return {run, pace};
}

void Seat::pace_by(std::size_t variant, const Slices& slices) {
  paces_[{point_, variant}] = statistics::median(slices.paces);
}

}  // namespace tare::measure
