#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tare::results {

inline constexpr int deepest_nesting = 64;

/// Throws the InputError for JSON that is nested deeper than that.
[[noreturn]] void refuse_nesting(const std::string& source);

/// Throws InputError for a file that is unreadable or over 1 GB.
std::string read_file(const std::filesystem::path& path);

/// After a full disk, a kill or a power cut, the file is either the old one or the new one.
/// Creates its folder if need be. Throws InputError.
void write_file(const std::filesystem::path& path, std::string_view text);

}  // namespace tare::results
