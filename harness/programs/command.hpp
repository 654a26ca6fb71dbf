// A shell command as a program. It has one case, and each sample is one whole run on each side.
#pragma once

#include "programs/program.hpp"

namespace tare::programs {

/// Of its suite and of its case, so that two different commands pair up.
inline constexpr const char* command_name = "command";

/// It runs in `folder`, or else in the driver's. Throws InputError.
std::shared_ptr<Program> open_command(const std::string& command,
                                      const std::filesystem::path& folder,
                                      const Settings& settings);

}  // namespace tare::programs
