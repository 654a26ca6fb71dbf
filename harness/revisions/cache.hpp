// The folders in which builds are kept, and the locks by which several drivers share them.
#pragma once

#include "os/process.hpp"

namespace tare::revisions {

/// The file in a build's folder that lists its inputs. A build without one was cut short.
inline constexpr const char* record_name = "inputs";

/// The folders for one revision that is built in one way. There are several so that a build which
/// is being measured never has to be changed, or waited for.
class CacheEntry {
 public:
  static constexpr int slots = 10;

  /// `source` has 40 characters: the start of a commit's id, or a name for a working tree. Waits
  /// while another driver builds the same entry. Throws InputError and os::Interrupted.
  CacheEntry(const std::filesystem::path& cache, const std::string& source,
             const std::string& command, const std::string& prefix);

  const std::filesystem::path& cache() const { return cache_; }
  std::filesystem::path folder(int slot) const;

  /// Keeps other drivers from changing a slot's folder, for as long as the result lives.
  os::Descriptor use(int slot) const;
  bool is_in_use(int slot) const;

  /// Removes a build, and all that it has put beside its copy.
  static void clear(const std::filesystem::path& folder);

 private:
  void remove_old_builds() const;

  std::filesystem::path cache_;
  std::string name_;
  os::Descriptor building_;
};

}  // namespace tare::revisions
