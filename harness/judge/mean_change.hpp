// Sums up a comparison in one figure. It describes the cases, and gates nothing.
#pragma once

#include "model/run.hpp"

namespace tare::judge {

/// Over the cases that both sides measured. Nothing for a run that is no comparison, or has none.
///
/// Each bound is the geometric mean of the cases' bounds. That is right if the cases all err
/// together, as they do when one machine disturbs them, and too wide if they are independent.
std::optional<MeanChange> mean_change(const Run& run);

}  // namespace tare::judge
