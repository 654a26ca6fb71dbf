// Reading a file whole, and replacing one so that no crash leaves half of it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "os/process.hpp"

namespace tare::os {

/// Says that the command will replace this file, and so must not take it as an input.
void reserve_for_output(const std::filesystem::path& path, const std::string& option);
/// Throws InputError for that file, under any of its names.
void check_input(const std::filesystem::path& path);

/// For a file's name. Unlike the number of a process, it differs between containers too.
std::string unique_word();

/// The end of a message that says so, if the folder's disk is full. Otherwise empty.
std::string full_disk_of(const std::filesystem::path& folder);

/// Throws InputError for a file that is unreadable, over 1 GB or reserved for output.
std::string read_file(const std::filesystem::path& path);

/// Throws std::system_error.
Descriptor open_to_read(const std::filesystem::path& path);

/// Sixteen digits that tell two contents apart. They are the same in every build of the driver.
std::string checksum(std::string_view bytes);
/// Empty for what is not a readable file.
std::string checksum_of_file(const std::filesystem::path& path);

/// Also where folders in it are read-only. Links are not followed.
void remove_tree(const std::filesystem::path& path);

/// Whether `path` is `folder` or below it, by their spelling.
bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Whether the file lies in one of the folders that the system keeps its libraries in.
bool is_system_library(const std::filesystem::path& path);
/// Such as libm.so or libm.so.6.
bool is_library_name(const std::filesystem::path& path);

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

using Sink = std::function<void(std::string_view part)>;
using Writer = std::function<void(const Sink&)>;

/// The same, for contents that `writer` hands over bit by bit.
void write_in_parts(const std::filesystem::path& path, const Writer& writer);

}  // namespace tare::os
