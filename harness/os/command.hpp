// Running another program to its end, such as git, a build or one launch of a benchmark.
#pragma once

#include <functional>
#include <string>

#include "os/process.hpp"

namespace tare::os {

struct Finished {
  std::string failure;  ///< How it ended, unless that was with status 0.
  bool timed_out = false;
  bool has_exited = false;  ///< By itself, and not by a signal.
  std::string out;          ///< The first 64 MB of each stream.
  std::string err;
  double seconds = 0;  ///< From its start to its end.
  rusage used = {};

  bool ok() const { return failure.empty(); }
};

/// Runs a program to its end or its timeout. Throws Interrupted.
Finished run_command(const Invocation& invocation);

/// The same, with both streams handed to `take` as they come. They are one pipe, since the tools of
/// a build may reopen them or append to them, which a sink does not survive.
Finished run_streaming(const Invocation& invocation,
                       const std::function<void(std::string_view)>& take);
Finished run_with_log(const Invocation& invocation, const std::filesystem::path& log);

/// Quoted for a shell, if it has to be.
std::string shell_word(const std::string& word);

/// A file in memory, which a child can write through its `path`.
Descriptor memory_file();

/// One for a child's stream, which keeps the first 64 MB. Unlike a pipe, it never wakes the driver
/// while a benchmark runs on its core.
Descriptor bounded_sink();
std::string written_to(const Descriptor& sink);

}  // namespace tare::os
