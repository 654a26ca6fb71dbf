// Git revisions of the repository in the working directory, built apart from its checkout. Every
// revision that tare or a CI job measures is built here, so all are built alike.
#pragma once

#include <filesystem>
#include <functional>
#include <limits>

#include "model/run.hpp"

namespace tare::programs {

/// Runs git in the working directory, and returns what it printed. Throws InputError.
std::string git(const std::vector<std::string>& arguments);

/// The same, for output that is a list of entries which each end in `separator`.
std::vector<std::string> git_list(const std::vector<std::string>& arguments, char separator = '\n');

/// The commit that is checked out. Empty outside a repository.
Commit current_commit();

/// `.` is the working tree. Throws InputError if there is no such revision.
Commit find_commit(const std::string& revision);

/// How revisions are built.
struct Builder {
  std::filesystem::path cache;  ///< Where; if empty, under the user's cache folder.
  /// For the shell, in the root of the copy.
  std::string command =
      "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel "
      "\"$(nproc)\"";
  std::function<void(const std::string&)> tell;  ///< Gets a line before each build.
  double timeout = std::numeric_limits<double>::infinity();
};

/// A built copy of a revision: of its tree's folder that matches the working directory. A commit is
/// built once for each command and compiler; the working tree is copied as it is, untracked files
/// included, and built again where it has changed. Throws InputError if it does not build.
std::filesystem::path build_revision(const std::string& revision, const Builder& builder);

}  // namespace tare::programs
