// A program or a command of any kind, in whose output the user's --cases pattern finds the cases.
#pragma once

#include "programs/harness.hpp"

namespace tare::programs {

/// Throws InputError if it ends well and no line matches.
std::shared_ptr<Program> open_printed_cases(HarnessProgram::Source source,
                                            const Settings& settings);

}  // namespace tare::programs
