// Private copies of a commit or of the working tree, with their submodules and Git LFS files.
#pragma once

#include <map>
#include <set>

#include "revisions/git.hpp"

namespace tare::revisions {

/// Something that a copy lacks because the user's own checkout does. Many builds do without it.
struct Gap {
  std::string message;         ///< Names it, and the command that fetches it.
  std::filesystem::path sign;  ///< A file of the user's that changes when it is fetched.
};

Gap empty_submodule(const std::filesystem::path& checkout, const std::string& path);

/// Makes `tree` from commit `id` of the user's `checkout`. Throws InputError, which names the
/// command that fetches what could not be had.
std::vector<Gap> check_out(const std::filesystem::path& checkout, const std::string& id,
                           const std::filesystem::path& tree);

/// The names are relative to the copy.
struct WorkingCopy {
  std::set<std::string> files;
  std::set<std::string> changed;  ///< New or different since the copy before.
  std::vector<Gap> gaps;
};

/// Brings `tree` up to date with the tracked and untracked files that git does not ignore, and
/// leaves out those under `cache`. Files that are the same keep their dates.
WorkingCopy copy_working_tree(const std::filesystem::path& checkout,
                              const std::filesystem::path& tree,
                              const std::filesystem::path& cache);

/// The paths of the submodules in a repository's index, each with its commit.
std::map<std::string, std::string> submodules_of(const Git& repository);

}  // namespace tare::revisions
