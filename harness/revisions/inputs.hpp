// What a build used. A cached build is stale once any of that has changed.
#pragma once

#include <map>
#include <set>

#include "os/process.hpp"

namespace tare::revisions {

/// Has every program of a build list the files that it opens, through harness/reads/reads.cpp.
class ReadList {
 public:
  /// `list` is emptied now, and removed with this object. Throws InputError.
  ReadList(std::filesystem::path list, os::Invocation& build);
  ReadList(const ReadList&) = delete;
  ReadList& operator=(const ReadList&) = delete;
  ~ReadList();

 private:
  friend class Inputs;
  std::filesystem::path list_;
  os::Descriptor library_;
  std::filesystem::file_time_type started_;
};

class Inputs {
 public:
  /// Nothing if there is no such file.
  static std::optional<Inputs> read(const std::filesystem::path& file);
  void write(const std::filesystem::path& file) const;

  /// Adds what a finished build of the copy in `tree` has used. What lies beside that is its own.
  void add(const ReadList& reads, const std::filesystem::path& tree);
  /// Adds a file outside the copy, as it is now. It need not exist.
  void watch(const std::filesystem::path& file);

  /// Something outside the copy that is no longer as the build found it.
  std::optional<std::string> first_change() const;

  // Files of the copy, by their relative names.
  std::set<std::string> sources;  ///< The build read them, and did not write them.
  std::set<std::string> missed;   ///< It looked for them in vain.
  std::set<std::string> unread;   ///< Sources that have changed since it last read them.

  std::set<std::string> warnings;  ///< Told whenever the build is used.

 private:
  std::map<std::string, std::string> files_;     ///< The checksum of each, by its path.
  std::map<std::string, std::string> programs_;  ///< Where PATH led for each name.
};

}  // namespace tare::revisions
