// One file that a launch loads: the executable, or a shared library.
#pragma once

#include "os/files.hpp"
#include "programs/elf_image.hpp"

namespace tare::programs {

/// It is held open, so that a rebuild during the run changes nothing.
class Binary {
 public:
  /// Throws std::system_error.
  explicit Binary(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  const std::shared_ptr<os::Descriptor>& file() const { return file_; }
  bool contains(std::string_view text) const;
  std::string checksum() const { return os::checksum_of_file(file_->path()); }
  /// Debug information aside.
  bool has_the_bytes_of(const Binary& other) const;

  /// False for a large file that cannot be moved: copying it would outlast the launch.
  bool is_worth_copying() const;
  /// Writes a copy that loads at a new place, or else a plain one. Throws std::system_error.
  void copy_to(const std::filesystem::path& target, LibrarySearch search);

  std::string why_fixed;  ///< Why its copies are not moved. Empty while they are.
  std::vector<LooseFunction> loose_functions;  ///< Each copy has these at new places of their own.

 private:
  std::filesystem::path path_;
  std::shared_ptr<os::Descriptor> file_;
};

/// Whether it is an executable, a library or an object file.
bool is_compiled(const std::filesystem::path& file);

/// A number that differs between calls and between runs, from which a layout is chosen.
std::uint64_t random_layout();

/// Until the next call, the copies that this thread makes share the seed of their `Scattering`.
void draw_places_of_functions();

/// Repeats `folder` and those above it under `root`, with links to all else that they hold, so that
/// any relative path leads where it does from the original. Returns the repeated `folder`.
std::filesystem::path mirror(const std::filesystem::path& folder,
                             const std::filesystem::path& root);

}  // namespace tare::programs
