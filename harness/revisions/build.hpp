// Builds git revisions of the repository in the working directory, apart from its checkout, and
// keeps them in a cache. Every revision that tare or a CI job measures is built here, so all are
// built alike.
#pragma once

#include <functional>
#include <map>

#include "os/process.hpp"

namespace tare::revisions {

/// A built copy of a revision. No other driver changes or removes it while this object lives.
struct Build {
  std::filesystem::path folder;  ///< The one of the copy that matches the builder's.
  std::filesystem::path tree;    ///< The root of the copy.
  /// For the working tree, a checksum of those of its files that the build read. Else of those
  /// taken.
  std::string sources_checksum = {};
  bool has_taken = false;  ///< Paths of another revision.
  os::Descriptor lock;
};

/// Configures `source` into build/, with `options` that each start with a space, and builds that.
std::string cmake_command(const std::string& source, const std::string& options);

/// How revisions are built.
struct Builder {
  std::filesystem::path cache;  ///< Where; if empty, under the user's cache folder.
  std::uintmax_t cache_limit = 10'000'000'000;
  std::filesystem::path folder = ".";  ///< The user's. The command runs in the copy of it.
  std::string command = cmake_command(".", "");  ///< For the shell.
  /// Each is [REV:]PATH. A revision has that path as it is in REV, or else in the `head`, if any.
  std::vector<std::string> taken;
  std::string head;
  bool adds_no_flags = false;                    ///< See added_flags.hpp.
  bool rebuild = false;                          ///< Nothing from the cache is used.
  std::function<void(const std::string&)> tell;  ///< Gets a line before each build.
  double timeout = std::numeric_limits<double>::infinity();
  /// What this builder and its copies have built, by commit and command. tare may ask for one many
  /// times.
  std::shared_ptr<std::map<std::string, Build>> done =
      std::make_shared<std::map<std::string, Build>>();
};

/// `.` is the working tree. docs/revisions.md says when a cached build is used. Throws InputError
/// if the revision does not build.
const Build& build_revision(const std::string& revision, const Builder& builder);

}  // namespace tare::revisions
