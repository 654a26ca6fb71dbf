// Running another program to its end, such as git, a build or one launch of a benchmark.
#pragma once

#include <string>

#include "os/process.hpp"

namespace tare::os {

struct Finished {
  std::string failure;  ///< How it ended, unless that was with status 0.
  bool timed_out = false;
  std::string out;  ///< The first 64 MB of each stream.
  std::string err;

  bool ok() const { return failure.empty(); }
};

/// Runs a program to its end or its timeout. Throws Interrupted.
Finished run_command(const Invocation& invocation);

/// A file in memory, which a child can write through its `path`.
Descriptor memory_file();

/// One for a child's stream, which keeps the first 64 MB. Unlike a pipe, it never wakes the driver
/// while a benchmark runs on its core.
Descriptor bounded_sink();
std::string written_to(const Descriptor& sink);

}  // namespace tare::os
