// The folder in which a revision's programs run. A relative path leads from it to the revision's
// own file, or else to the user's file if git does not track that. It is made of links, so the
// cached build stays as it is.
#pragma once

#include "os/scratch.hpp"
#include "revisions/build.hpp"

namespace tare::programs {

class WorkingFolder {
 public:
  /// The user's files that `arguments` name are found too, even if git tracks them.
  WorkingFolder(const revisions::Build& build, const std::vector<std::string>& arguments);

  const std::filesystem::path& path() const { return path_; }

 private:
  void open_up(const std::filesystem::path& folder) const;
  void add(const std::filesystem::path& name, bool is_among_built = false) const;
  void add_untracked(const std::filesystem::path& repository) const;

  os::ScratchFolder scratch_;
  std::filesystem::path checkout_;  ///< The root of the user's.
  std::filesystem::path root_;      ///< What stands for that.
  std::filesystem::path path_;
};

}  // namespace tare::programs
