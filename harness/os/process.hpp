// Child processes, and the file descriptors and locks that go with them. Every program that the
// driver starts is a `Process`, so that none outlives it.
#pragma once

#include <sched.h>
#include <sys/resource.h>
#include <sys/types.h>

#include <filesystem>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tare::os {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  /// A name by which this process and its children can open the same file.
  std::string path() const;

 private:
  int number_;
};

/// The result of a system call. Throws std::system_error if it is negative.
int checked(int result);

/// Both ends of a pipe, or of a pair of sockets. The driver keeps one, and a child gets the other.
struct Ends {
  Descriptor ours;
  Descriptor theirs;
};

/// A pipe from a child. Reading it never blocks.
Ends open_pipe();
Ends open_sockets(int type);

/// Waits for an exclusive lock on an existing file or folder, which lasts as long as the result.
/// Throws Interrupted.
Descriptor lock(const std::filesystem::path& path);
/// The same without waiting. Nothing if somebody holds any lock on it.
std::optional<Descriptor> try_to_lock(const std::filesystem::path& path);

/// A program and its arguments. No shell reads them.
struct Invocation {
  std::vector<std::string> words;
  std::filesystem::path folder = {};          ///< Its working directory, if not the driver's.
  std::vector<std::string> environment = {};  ///< NAME=VALUE sets a variable, and NAME removes it.
  double timeout = std::numeric_limits<double>::infinity();
  std::shared_ptr<Descriptor> file = {};   ///< Executed instead of searching for the first word.
  std::shared_ptr<Descriptor> needs = {};  ///< A file that it opens by its `path`.
  std::optional<cpu_set_t> cores = {};
  std::filesystem::path input = {};  ///< Instead of an empty one.
  bool randomises_addresses = true;
  bool discard_output = false;  ///< Standard output only.
  /// It has not ended while processes that it started run on. `Finished` says how long they may.
  bool awaits_its_jobs = false;

  /// Puts `entry` first in a variable that is a list with colons, such as LD_PRELOAD.
  void prepend(const std::string& variable, const std::string& entry);
};

/// Keeps other threads from starting processes. A child inherits every open file for a moment, and
/// a file that it holds for writing cannot be executed.
std::unique_lock<std::mutex> hold_back_starts();

/// A child process. It and its own children end with this object, and it ends with the driver even
/// if that is killed.
class Process {
 public:
  /// A `socket` becomes the protocol's descriptor.
  Process(const Invocation& invocation, int out, int err, int socket = -1);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  /// For the `wait` of another. It can be read once this one has ended.
  int ending() const { return ending_.get(); }

  /// The one way to wait for a child. Returns once one of the `descriptors` can be read, the
  /// process has ended, or a tenth of a second has passed. Bit k of the result says that descriptor
  /// k can be read. Throws Interrupted or OutOfTime.
  unsigned wait(const std::vector<int>& descriptors);
  /// Whether the waits have outlasted the invocation's timeout. Time in which the
  /// driver was itself stopped, as by Ctrl-Z or in a paused container, is left out.
  bool has_timed_out() const;
  /// The process has shown a sign of life, and gets its whole timeout again.
  void restart_timeout();
  /// The time since the last wait was not the process's own, since it was waiting for the driver.
  void resume_timeout();
  /// Such as "timed out after 20 s (--timeout)".
  std::string describe_timeout() const;

  bool has_ended() const;
  bool has_stopped_or_ended() const;
  /// Whether it still runs, or any process that it started and that has not left its group.
  bool has_jobs() const;

  /// Stops or continues all of its threads and its own children.
  void freeze(bool frozen) const;

  /// Kills what is left, and returns the wait status. `used` gets what it and the children that it
  /// waited for have used.
  int end(rusage* used = nullptr);

 private:
  pid_t id_;
  Descriptor ending_;
  std::shared_ptr<Descriptor> needs_;
  double timeout_;
  double waited_ = 0;
  double counted_until_;
};

/// User and system time.
double cpu_seconds_in(const rusage& used);

/// Such as "crashed: Segmentation fault" or "exited with status 1".
std::string describe_ending(int status);

/// `what`, followed by the end of what a program printed, if it printed anything.
std::string with_last_words(const std::string& what, std::string output, std::size_t most = 300);

}  // namespace tare::os
