// The file of a program, and the command that starts a fresh copy of it. Every framework launches
// its programs through this.
#pragma once

#include "os/host.hpp"
#include "os/process.hpp"

namespace tare::programs {

/// An executable, held open so that a rebuild during the run changes nothing.
class Executable {
 public:
  /// `timeout` is that of every launch. Throws InputError.
  Executable(const std::filesystem::path& path, double timeout);

  const std::filesystem::path& path() const { return path_; }
  bool contains(std::string_view text) const;

  /// Where a file's pages lie in memory biases its time by a few percent for as long as they stay
  /// there, so each launch gets a new copy. The copy has no name, so nothing can leave it behind.
  /// It lies in the same folder, so `$ORIGIN` holds, or else in a temporary mirror of that folder.
  /// If none can be made, the original runs. So it does under a `profiler`, which needs its name.
  os::Invocation command(const std::vector<std::string>& arguments, const os::Invocation* profiler);

  /// Why the original had to be launched. Empty if it never was.
  const std::string& copy_failure() const { return copy_failure_; }

 private:
  os::Descriptor copy_into(const std::filesystem::path& folder) const;
  os::Descriptor copy();

  std::filesystem::path path_;
  std::shared_ptr<os::Descriptor> file_;
  double timeout_;
  bool is_script_;
  std::optional<os::ScratchFolder> mirror_;
  std::string copy_failure_;
};

}  // namespace tare::programs
