// What the repository in the working directory can add to a history. Outside one, or without git,
// that is nothing.
#pragma once

#include <set>

#include "model/run.hpp"

namespace tare::revisions {

struct Logged {
  Commit commit;
  std::string parent;  ///< The first.
};

/// Those of `ids` that are hashes of its commits, whole or cut short.
std::map<std::string, Logged> look_up_commits(const std::set<std::string>& ids);

/// The address of a commit's page on the host of `origin`, with {} in the place of the commit, and
/// never a password. Empty for a remote that has no host.
std::string commit_url_of_origin();

}  // namespace tare::revisions
