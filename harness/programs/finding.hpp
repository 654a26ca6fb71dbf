// Finds the benchmark programs in a build. Nothing is run for that, since a build also holds tests,
// examples and tools that may do anything.
#pragma once

#include <filesystem>
#include <vector>

namespace tare::programs {

/// By its first bytes, since result files from other systems are often marked executable.
bool is_program(const std::filesystem::path& file, bool or_script = true);

/// Every executable that lies directly in a folder which is meant for them.
std::vector<std::filesystem::path> programs_in(const std::filesystem::path& folder);

std::vector<std::filesystem::path> result_files_in(const std::filesystem::path& folder);

/// The programs at any depth that hold a sign of a framework, but not in the dependencies that the
/// build has fetched.
std::vector<std::filesystem::path> benchmarks_under(const std::filesystem::path& folder);

/// Those that a --suite means: a path from one of the `roots`, which may be a folder or a glob, or
/// a name at any depth under the first.
std::vector<std::filesystem::path> programs_named(const std::string& suite,
                                                  const std::vector<std::filesystem::path>& roots);

}  // namespace tare::programs
