// How a family's cases relate along its axes, once they have their times.
#pragma once

#include "sampling/plan.hpp"

namespace tare::sampling {

/// Gives each case on a `threads` axis its speed-up over one thread, and each case that has a rate
/// the size axis to draw it against.
void add_scaling(Plan& plan);

}  // namespace tare::sampling
