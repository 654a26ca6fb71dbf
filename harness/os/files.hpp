// Reading a file whole, and replacing one so that no crash leaves half of it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "os/process.hpp"

namespace tare::os {

/// Throws InputError for a file that is unreadable or over 1 GB.
std::string read_file(const std::filesystem::path& path);

/// The bytes of an open file, of which only those that are looked at are read. Throws
/// std::system_error.
class MappedFile {
 public:
  explicit MappedFile(const Descriptor& file);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view bytes() const { return {static_cast<const char*>(start_), size_}; }

 private:
  void* start_ = nullptr;
  std::size_t size_;
};

/// After a full disk, a kill or a power cut, the file is either the old one or the new one.
/// Creates its folder if need be. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace tare::os
