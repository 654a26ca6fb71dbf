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
  std::filesystem::path folder;  ///< The one of the copy that matches the working directory.
  std::filesystem::path tree;    ///< The root of the copy.
  /// For the working tree, a checksum of those of its files that the build read.
  std::string sources_checksum = {};
  os::Descriptor lock;
};

/// How revisions are built.
struct Builder {
  std::filesystem::path cache;  ///< Where; if empty, under the user's cache folder.
  std::uintmax_t cache_limit = 10'000'000'000;
  /// For the shell, in the root of the copy.
  std::string command = R"(cmake -S . -B build -DCMAKE_BUILD_TYPE=Release)"
                        R"sh( && cmake --build build --parallel "$(nproc)")sh";
  bool adds_no_flags = false;                    ///< See added_flags.hpp.
  bool rebuild = false;                          ///< Nothing from the cache is used.
  std::function<void(const std::string&)> tell;  ///< Gets a line before each build.
  double timeout = std::numeric_limits<double>::infinity();
  /// What this builder and its copies have built, by commit. A command may ask for one many times.
  std::shared_ptr<std::map<std::string, Build>> done =
      std::make_shared<std::map<std::string, Build>>();
};

/// `.` is the working tree. docs/revisions.md says when a cached build is used. Throws InputError
/// if the revision does not build.
const Build& build_revision(const std::string& revision, const Builder& builder);

}  // namespace tare::revisions
