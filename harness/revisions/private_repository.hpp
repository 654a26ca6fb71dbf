// The git repository in which a revision is built. It borrows the objects of one of the user's, so
// it has the whole history at no cost. What that one lacks is fetched into this one: the user's
// repositories are only read.
#pragma once

#include "revisions/git.hpp"

namespace tare::revisions {

/// The user's repository whose `.git` this is, even if its working tree is gone.
Git repository_at(const std::filesystem::path& git_folder);

/// Makes a repository in `tree`, with the history, branches and tags of `original`, and nothing
/// checked out. Its `origin` is that of the original, without any password.
///
/// The result runs git there with the original's settings for reaching remotes. Those may be
/// secret, and the cache of builds may be uploaded, so they are not stored.
Git make_private_repository(const Git& original, const std::filesystem::path& tree);

}  // namespace tare::revisions
