#pragma once

#include <filesystem>
#include <functional>
#include <limits>
#include <string>
#include <vector>

// Git revisions of the repository in the working directory, built apart from its checkout.
namespace tare::measure {

inline constexpr const char* default_build_command =
    "cmake -S . -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel \"$(nproc)\"";

struct Commit {
  std::string id;  ///< With `-dirty` for a working tree whose tracked files have changed.
  std::string date;
  std::string subject;
};

/// Runs git in the working directory, and returns what it printed. Throws InputError.
std::string git(const std::vector<std::string>& arguments);

/// The commit that is checked out. Empty outside a repository.
Commit current_commit();

/// `.` is the working tree. Throws InputError if there is no such revision.
Commit find_commit(const std::string& revision);

struct Workshop {
  std::filesystem::path cache;
  std::string command;                           ///< For the shell, in the root of the copy.
  std::function<void(const std::string&)> tell;  ///< Gets a line before each build.
  double timeout = std::numeric_limits<double>::infinity();
};

/// A built copy of a revision: of its tree's folder that matches the working directory. A commit is
/// built once for each command and compiler; the working tree is copied as it is, untracked files
/// included, and built again where it has changed. Throws InputError if it does not build.
std::filesystem::path build_revision(const std::string& revision, const Workshop& workshop);

}  // namespace tare::measure
