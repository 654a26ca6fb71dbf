// Running another program to its end, such as git, a build or one launch of a benchmark.
#pragma once

#include <sys/wait.h>

#include <functional>
#include <string>

#include "os/process.hpp"

namespace tare::os {

struct Finished {
  std::string failure;  ///< How it ended, unless that was with status 0.
  bool timed_out = false;
  int status = 0;   ///< As `wait` gives it.
  std::string out;  ///< The first 64 MB of each stream.
  std::string err;
  /// From its start to its end. Jobs that it awaits may take as long again, up to a second.
  double seconds = 0;
  rusage used = {};

  bool ok() const { return failure.empty(); }
  bool has_exited() const { return WIFEXITED(status); }  ///< By itself, and not by a signal.
};

/// Runs a program to its end or its timeout. Throws Interrupted.
Finished run_command(const Invocation& invocation);

/// The same, with both streams handed to `take` as they come.
Finished run_streaming(const Invocation& invocation,
                       const std::function<void(std::string_view)>& take);
Finished run_with_log(const Invocation& invocation, const std::filesystem::path& log);

/// Quoted for a shell, if it has to be.
std::string shell_word(const std::string& word);

/// A file in memory, which a child can write through its `path`.
Descriptor memory_file();

/// Takes a benchmark's messages. Unlike a pipe, it never wakes the driver while the benchmark runs
/// on its core, and never makes the benchmark wait.
class QuietSink {
 public:
  QuietSink();

  int get() const { return file_.get(); }
  /// Starts afresh if it holds over 64 MB. Call this now and then while the child runs.
  void trim() const;
  void clear() const;
  std::string text() const;

 private:
  Descriptor file_ = memory_file();
};

}  // namespace tare::os
