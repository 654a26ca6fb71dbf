#pragma once

#include <sys/types.h>

#include <filesystem>
#include <string>
#include <utility>

namespace tare::measure {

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

 private:
  int number_;
};

/// An executable, held open so that a rebuild during the run changes nothing.
class Executable {
 public:
  /// Throws InputError.
  explicit Executable(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }

  /// Where a file's pages lie in memory biases its time by a few percent for as long as they stay
  /// there, so each launch gets a new copy. The copy has no name, so nothing can leave it behind,
  /// and lies in the same folder, so `$ORIGIN` holds. If none can be made, this is the original.
  Descriptor fresh_copy();

  /// Why the original had to be launched. Empty if it never was.
  const std::string& copy_failure() const { return copy_failure_; }

 private:
  std::filesystem::path path_;
  Descriptor file_;
  std::string copy_failure_;
};

/// A suite's process, which exchanges lines with the driver. It and its own children end with this
/// object, and it ends with the driver even if that is killed.
class ChildProcess {
 public:
  explicit ChildProcess(Executable& executable);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();

  pid_t id() const { return id_; }

  void send(const std::string& line);

  /// Throws Refusal if the process ends or stays silent for `timeout` seconds, or Interrupted.
  std::string receive(double timeout);

 private:
  void collect_output();
  int end();
  [[noreturn]] void refuse(const char* code, const std::string& what);

  pid_t id_ = -1;
  Descriptor socket_;
  Descriptor output_;
  std::string received_;
  std::string output_tail_;
};

}  // namespace tare::measure
