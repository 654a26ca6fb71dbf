// Reading a file whole, and replacing one so that no crash leaves half of it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tare::os {

/// Throws InputError for a file that is unreadable or over 1 GB.
std::string read_file(const std::filesystem::path& path);

/// After a full disk, a kill or a power cut, the file is either the old one or the new one.
/// Creates its folder if need be. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace tare::os
