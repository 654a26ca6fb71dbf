// Temporary folders, which no command leaves behind for long.
#pragma once

#include "os/process.hpp"

namespace tare::os {

/// A private temporary folder, removed with this object. Throws std::system_error.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor in_use_;
};

/// Removes the folders of this user's drivers that were killed.
void remove_abandoned_scratch();

}  // namespace tare::os
