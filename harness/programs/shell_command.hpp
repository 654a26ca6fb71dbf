// How a shell command of the user's is started, whether it is timed as a whole or prints its cases.
#pragma once

#include "os/command.hpp"
#include "programs/settings.hpp"

namespace tare::programs {

struct ShellCommand {
  /// A pipeline has the status of its last stage, and `sh` may have no way to change that. So a run
  /// that `checks_pipelines` is in a shell that has.
  os::Invocation invocation(bool checks_pipelines = false) const;
  /// Runs the user's --prepare command, if there is one. Throws ProgramError.
  void prepare(bool checks_pipelines = false) const;

  std::string text;
  std::filesystem::path folder;  ///< Empty for the driver's.
  Settings settings;
};

/// Runs it to its end. Throws ProgramError, with `subject` before how it ended.
os::Finished run_or_fail(const os::Invocation& invocation, const std::string& subject);

/// What stands before how such a run ended. Empty if the command has no pipeline.
std::string about_pipelines(const std::string& command);

}  // namespace tare::programs
