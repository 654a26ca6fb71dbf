#include "sampling/runner.hpp"

namespace tare::sampling {

void Runner::relaunch() {
  launch_.reset();
  is_open_ = has_gpu_ = false;
}

void Runner::recover(const programs::Refusal& refusal) {
  if (!refusal.goes_on) return relaunch();
  try {
    if (std::exchange(is_open_, false)) launch_->close();
  } catch (const programs::Refusal&) {
    relaunch();
  }
}

protocol::Workload Runner::open(std::size_t number, const PlannedPoint& point,
                                double slice_seconds) {
  *activity_ = {is_base_};
  if (!launch_) launch_ = program_->launch(nullptr);
  point_ = number;
  slice_seconds_ = slice_seconds;
  checked_.clear();
  is_open_ = true;
  has_gpu_ = has_gpu_ || point.gpu;
  return launch_->open(is_base_ ? point.base_family : point.family, point.coordinates);
}

void Runner::close() {
  *activity_ = {is_base_};
  if (std::exchange(is_open_, false)) launch_->close();
}

void Runner::check(std::size_t variant) {
  for (const std::size_t each : {std::size_t{0}, variant}) {
    *activity_ = {is_base_, each};
    if (checked_.insert(each).second) launch_->check(each);
  }
}

Arm Runner::arm(std::size_t variant, programs::Start start) {
  check(variant);
  const Timer run = [this, variant, start](std::int64_t iterations) {
    *activity_ = {is_base_, variant};
    protocol::Timing timing = launch_->slice(variant, iterations, start);
    if (!uses_stalls_) timing.stalled_seconds = 0;
    return timing;
  };
  double& pace = paces_[{point_, variant}];
  if (pace == 0) pace = slice_seconds_ == 0 ? 1 : find_pace(run, slice_seconds_);
  return {run, pace};
}

void Runner::pace_by(std::size_t variant, const Slices& slices) {
  paces_[{point_, variant}] = statistics::median(slices.paces);
}

}  // namespace tare::sampling
