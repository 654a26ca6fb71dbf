// A rehearsal runs each case once, without timing it, to see what code and files it uses.
#pragma once

#include "programs/own_libraries.hpp"
#include "sampling/plan.hpp"

namespace tare::sampling {

/// `program` is the plan's own, or its base. Cases pass by their places in the plan.
void rehearse(const Plan& plan, programs::Program& program, const programs::Passed& passed);

programs::Rehearse rehearsal_of(Selection selection);

}  // namespace tare::sampling
