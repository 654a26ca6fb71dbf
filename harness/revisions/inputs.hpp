// What a build used. A cached build is stale once any of that has changed.
#pragma once

#include <map>
#include <set>

#include "os/process.hpp"

namespace tare::revisions {

/// By its ending, whether a file is one that a compiler or an assembler reads.
bool is_code(const std::string& name);

/// That of harness/reads/reads.cpp. Throws InputError.
void preload_reads_library(os::Invocation& program);

/// Has a program, and all that it starts, list the files that they open.
class ReadList {
 public:
  /// `list` is emptied now, and removed with this object. Throws InputError.
  ReadList(std::filesystem::path list, os::Invocation& program);
  ReadList(const ReadList&) = delete;
  ReadList& operator=(const ReadList&) = delete;
  ~ReadList();

  /// Those that were read or looked for, and not written, each with whether it was run.
  std::map<std::string, bool> files() const;

  /// Those that were written, and that still exist.
  std::vector<std::filesystem::path> written() const;

  /// How far the list has got.
  std::uintmax_t size() const { return std::filesystem::file_size(list_); }
  /// The files that were written and later read, each with the `size` before each of its uses.
  std::map<std::string, std::vector<std::uintmax_t>> scratch_files() const;

 private:
  friend class Inputs;
  std::filesystem::path list_;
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

  std::set<std::string> scripts;   ///< The paths of the files that may name variables.
  std::set<std::string> warnings;  ///< Told whenever the build is used.

 private:
  std::map<std::string, std::string> files_;      ///< The checksum of each, by its path.
  std::map<std::string, std::string> variables_;  ///< Likewise, of those that `scripts` name.
  std::map<std::string, std::string> programs_;   ///< Where PATH led for each name.
};

}  // namespace tare::revisions
