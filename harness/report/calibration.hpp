#pragma once

#include <string>

#include "judge/calibration.hpp"

namespace tare::report {

/// Each case's resolution, and then the rates with their intervals.
std::string calibration_table(const judge::Calibration& calibration, double threshold);

}  // namespace tare::report
