// Compares two results that were measured apart: matches their cases by name, and assesses each.
#pragma once

#include "judge/policy.hpp"
#include "model/run.hpp"

namespace tare::judge {

/// The head's cases, and then those that it lacks. Two single suites are matched whatever their
/// names. What either result once concluded plays no part.
std::vector<Case> compare_stored(Run base, Run head, Policy policy);

}  // namespace tare::judge
