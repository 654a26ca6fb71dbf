// Which files a program loads and reads, beyond those that it links. Only running it shows that.
#pragma once

#include <set>

#include "programs/program.hpp"

namespace tare::programs {

/// By their real paths, and without the executable and the libraries that it links.
struct FilesUsed {
  /// The libraries outside the system's folders that it loads in any way, and the programs that it
  /// starts if it is a script.
  std::set<std::filesystem::path> code;
  std::set<std::filesystem::path> all;
  /// The files that it writes and then reads, by their names without a folder. Each has the stages
  /// that open it, numbered from 0.
  std::map<std::string, std::set<std::size_t>> scratch;
};

/// Watches the launches that `rehearse` makes. They run as they were linked, and whatever it does
/// to the executable's surroundings is undone.
/// It may divide them into stages, by calling its argument at the end of each.
FilesUsed files_used_by(Executable& executable,
                        const std::function<void(const std::function<void()>&)>& rehearse);

/// A file of either that the other has not read with the same name and bytes.
std::optional<std::filesystem::path> other_file(const FilesUsed& one, const FilesUsed& other);

}  // namespace tare::programs
