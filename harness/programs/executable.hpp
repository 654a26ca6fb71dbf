#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "os/host.hpp"
#include "os/process.hpp"

namespace tare::measure {

/// An executable, held open so that a rebuild during the run changes nothing.
class Executable {
 public:
  /// Throws InputError.
  explicit Executable(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  bool contains(std::string_view text) const;

  /// Where a file's pages lie in memory biases its time by a few percent for as long as they stay
  /// there, so each launch gets a new copy. The copy has no name, so nothing can leave it behind.
  /// It lies in the same folder, so `$ORIGIN` holds, or else in a temporary mirror of that folder.
  /// If none can be made, the original runs.
  Invocation fresh_copy(const std::vector<std::string>& arguments);

  /// Why the original had to be launched. Empty if it never was.
  const std::string& copy_failure() const { return copy_failure_; }

 private:
  Descriptor copy_into(const std::filesystem::path& folder) const;
  Descriptor copy();

  std::filesystem::path path_;
  std::shared_ptr<Descriptor> file_;
  bool is_script_;
  std::optional<ScratchFolder> mirror_;
  std::string copy_failure_;
};

}  // namespace tare::measure
