// The folders in which builds are kept, and the locks by which several drivers share them.
#pragma once

#include "model/summaries.hpp"
#include "os/process.hpp"

namespace tare::revisions {

/// The file in a build's folder that lists its inputs. A build without one was cut short.
inline constexpr const char* record_name = "inputs";

/// The folder of all builds. Only folders in it that have tare's own mark count.
class Cache {
 public:
  /// An empty `folder` stands for the user's. It keeps `limit` bytes. Throws InputError.
  Cache(const std::filesystem::path& folder, std::uintmax_t limit);

  const std::filesystem::path& folder() const { return folder_; }
  /// Those that were used last come first.
  std::vector<CachedBuild> builds() const;

  /// Removes the builds that were used longest ago, but for those that are being measured.
  void shrink_to(std::uintmax_t bytes) const;
  /// Takes note of a build's new size, and keeps to the limit.
  void account_for(const std::filesystem::path& build) const;

 private:
  std::filesystem::path folder_;
  std::uintmax_t limit_;
};

/// The folders for one revision that is built in one way. There are several so that a build which
/// is being measured never has to be changed, or waited for.
class CacheEntry {
 public:
  static constexpr int slots = 10;

  /// `source` has 40 characters: the start of a commit's id, or a name for a working tree. Waits
  /// while another driver builds the same entry. Throws InputError and os::Interrupted.
  CacheEntry(const Cache& cache, const std::string& source, const std::string& command,
             const std::string& prefix);

  std::filesystem::path folder(int slot) const;

  /// Keeps other drivers from changing a slot's folder, for as long as the result lives.
  os::Descriptor use(int slot) const;
  bool is_in_use(int slot) const;

  /// Removes a build, and all that it has put beside its copy.
  static void clear(const std::filesystem::path& folder);

 private:
  std::filesystem::path cache_;
  std::string name_;
  os::Descriptor building_;
};

}  // namespace tare::revisions
