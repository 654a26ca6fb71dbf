// A shell command that prints or writes results which tare can read, or that starts pytest.
#pragma once

#include "programs/harness.hpp"

namespace tare::programs {

/// Runs the command once. If that shows no cases, it is to be timed as a whole. Throws InputError.
std::shared_ptr<HarnessProgram> look_for_results(const ShellCommand& command);

/// The same, for a command that starts pytest. Null for any other, or if it has no benchmarks.
std::shared_ptr<HarnessProgram> open_pytest_benchmark(const ShellCommand& command);

}  // namespace tare::programs
