// A shell command as a program. If it reports cases, those are measured. Otherwise it is one
// case, and each sample is one whole run on each side.
#pragma once

#include "programs/program.hpp"

namespace tare::programs {

/// Of its suite and of its case, so that two different commands pair up.
inline constexpr const char* command_name = "command";

/// Throws InputError for what is wrong with it before it has run.
void check_command(const std::string& command, const Settings& settings);

/// Runs it once, in `folder` or else in the driver's. Throws InputError.
std::shared_ptr<Program> open_command(const std::string& command,
                                      const std::filesystem::path& folder,
                                      const Settings& settings);

}  // namespace tare::programs
