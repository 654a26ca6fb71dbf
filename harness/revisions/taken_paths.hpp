// Paths that a revision takes from another, so that both sides run the same benchmarks.
#pragma once

#include "revisions/build.hpp"
#include "revisions/git.hpp"

namespace tare::revisions {

class TakenPaths {
 public:
  /// For the commit `id`, or the working tree if that is empty. `prefix` is the builder's folder
  /// within the `checkout`. Throws InputError.
  TakenPaths(const Builder& builder, const std::string& id, std::filesystem::path checkout,
             const std::string& prefix);

  /// Of their names and contents. Empty if there are none.
  const std::string& checksum() const { return checksum_; }
  /// Replaces them in a copy that `check_out` has made.
  void put_into(const std::filesystem::path& tree) const;

 private:
  struct Entry {
    std::string path;         ///< From the root of the repository.
    std::string source = {};  ///< A commit, or empty for the working tree.
    std::string files = {};   ///< In the working tree, each ended by a zero byte.
  };

  std::filesystem::path checkout_;
  std::vector<Entry> entries_;
  std::string checksum_;
};

}  // namespace tare::revisions
