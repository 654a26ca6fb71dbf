// Calls to git, and the commits of the repository in the working directory.
#pragma once

#include "model/run.hpp"
#include "os/process.hpp"

namespace tare::revisions {

/// Runs git in the working directory, and returns what it printed. Throws InputError.
std::string git(const std::vector<std::string>& arguments);

/// The same, for output that is a list of entries which each end in `separator`.
std::vector<std::string> git_list(const std::vector<std::string>& arguments, char separator = '\n');

/// The commit that is checked out. Empty outside a repository.
Commit current_commit();

/// `.` is the working tree. Throws InputError if there is no such revision.
Commit find_commit(const std::string& revision);

/// The last commit of a branch that the working tree has too. Nothing if that is the branch's tip,
/// or if `revision` is no branch. Throws InputError if the clone is too shallow to tell.
std::optional<std::string> fork_point(const std::string& revision);

/// Of the local and the remote one, that which has more of the checkout's commits. Throws
/// InputError.
std::string main_branch();

/// In a shallow clone, the end of a message that says how to fetch the rest. Otherwise empty.
std::string advice_if_shallow();

/// A command for another folder, clear of the variables by which a git hook's children find the
/// user's repository.
os::Invocation inside(const std::filesystem::path& folder, std::vector<std::string> words);

/// Runs git in one repository.
struct Git {
  std::filesystem::path folder;
  std::vector<std::string> environment = {};

  /// What it printed. `input` is its standard input. Throws InputError.
  std::string operator()(const std::vector<std::string>& arguments,
                         const std::string& input = {}) const;
  /// Nothing if it failed.
  std::optional<std::string> attempt(const std::vector<std::string>& arguments) const;
};

std::vector<std::string> split(const std::string& text, char separator = '\0');

}  // namespace tare::revisions
