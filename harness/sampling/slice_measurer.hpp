// Measures a tare suite, or two builds of it in turns, by slices that the driver commands. Slices
// in one process share its addresses and are not independent, so a launch gives one sample of each
// case.
#pragma once

#include "sampling/plan.hpp"

namespace tare::sampling {

/// `plan` must outlive the result. `base` may be null.
std::unique_ptr<programs::Measurer> slice_measurer(const Plan& plan, programs::Program* base,
                                                   std::function<double()> now);

}  // namespace tare::sampling
