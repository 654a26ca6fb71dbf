// The shared libraries that an executable links. Those outside the system's folders may hold the
// timed code, so each launch gets fresh, moved copies of them as it does of the executable.
#pragma once

#include <map>

#include "os/host.hpp"
#include "os/scratch.hpp"
#include "programs/binary.hpp"

namespace tare::programs {

bool belongs_to_system(const std::filesystem::path& library);

/// Whether a library's file has the name of a language's runtime, or of Google Benchmark.
bool is_runtime(const std::string& name);

class Libraries {
 public:
  Libraries() = default;
  /// Asks the loader what `program` would load. No code of the program runs.
  explicit Libraries(const os::Invocation& program);

  /// Makes room for the copies, in temporary mirrors of their folders so that `$ORIGIN` holds.
  /// Returns whether there will be any. Throws std::system_error.
  bool prepare_copies();
  bool are_copied() const { return !copies_.empty(); }

  /// Writes new copies, and sends `program` to them. Throws std::system_error.
  void copy_for(os::Invocation& program);

  /// Whether the loader gives `program` each copy, and no library that it did not get before.
  bool copies_reach(const os::Invocation& program) const;

  /// From now on the originals are loaded.
  void stop_copying(const std::string& why);

  /// Those outside the system's folders.
  std::vector<const Binary*> own() const;
  /// `path` is that of one of them.
  Binary& at(const std::filesystem::path& path);
  /// Whether those of the system's only serve the language, its threads and Google Benchmark.
  bool are_own_or_runtimes() const;
  bool are_identical_to(const Libraries& other) const;
  /// The name of one of the system's that the two do not have alike.
  std::optional<std::string> other_of_system(const Libraries& other) const;

 private:
  std::map<std::string, Binary> by_name_;
  std::map<std::string, std::filesystem::path> copies_;
  std::unique_ptr<os::ScratchFolder> mirrors_;
  std::string search_path_;
};

}  // namespace tare::programs
