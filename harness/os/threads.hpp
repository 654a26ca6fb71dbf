// What the threads of another process do, as /proc shows it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <functional>

namespace tare::os {

/// CPU time, which tells who does the work on a busy machine too, where the wall clock would not.
struct ThreadSeconds {
  /// The one test of whether a case has worker threads or processes.
  bool others_work() const;
  ThreadSeconds since(const ThreadSeconds& before) const {
    return {first - before.first, others - before.others, ended_faults - before.ended_faults};
  }

  double first = 0;
  double others = 0;  ///< Of its other threads, ended ones too, and of its living child processes.
  /// The page faults of the child processes that have ended. /proc rounds their time to 10 ms, but
  /// each has some of these.
  long long ended_faults = 0;
};

/// The seconds between two steps of the CPU clocks, or 0 if they are fine.
double cpu_tick();

/// Their CPU time. A thread that runs has not been charged for its last milliseconds yet.
ThreadSeconds thread_seconds(pid_t process);

/// Whether any thread but the first runs, or waits for a core.
bool other_threads_run(pid_t process);

/// Calls `wake` while the first thread is held to the caller's core, and the others to the rest.
/// The caller keeps one core busy as they wake, so two of them would otherwise share another, for
/// milliseconds. The first thread must be waiting for a request, since any thread that it started
/// meanwhile would stay on that one core.
void wake_apart(pid_t process, const std::function<void()>& wake);

/// The kernel's letter for the process or thread with this folder in /proc: R if it runs, and Z if
/// it has ended.
char state_of(const std::filesystem::path& task);

}  // namespace tare::os
