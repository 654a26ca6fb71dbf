// A launch that only shows what a program does when its cases run.
#pragma once

#include "model/selection.hpp"
#include "programs/files_used.hpp"

namespace tare::sampling {

/// Failures are left for the timed launches to find.
programs::Rehearse rehearsal_of(Selection selection);

}  // namespace tare::sampling
