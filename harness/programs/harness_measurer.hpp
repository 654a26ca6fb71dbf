// Measures programs that time their own cases, by whole runs. The two sides of a comparison take
// turns on one core, each on clocks of its own. Where that could change what they report, they run
// one after the other.
//
// Two things tell that. A program's first run is watched for threads, waits and a GPU. And each
// case's first run in turns has long pauses, and must report about what an ordinary run does. One
// that reads the time-stamp counter, or any other clock that runs on in a pause, does not.
#pragma once

#include "programs/harness.hpp"

namespace tare::programs {

/// `base` may be null.
std::unique_ptr<Measurer> harness_measurer(HarnessProgram& head, HarnessProgram* base);

}  // namespace tare::programs
