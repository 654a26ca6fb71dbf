// The compiler flags that tare adds to the build of a revision. Aligned loops keep an edit
// elsewhere from changing their time, and line tables let a cause name its line.
#pragma once

#include <filesystem>
#include <optional>
#include <set>

namespace tare::revisions {

/// They go in front of whatever CFLAGS and CXXFLAGS hold.
inline constexpr std::string_view added_flags =
    "-falign-functions=64 -falign-loops=64 -gdwarf-4 -g1";

/// One of the `files` in the `tree`, or else the command, that uses flags of its own only while
/// those variables are unset, or that hands them to nvcc. Setting them could cost such a build its
/// optimisation.
std::optional<std::string> with_own_flags(const std::string& command,
                                          const std::filesystem::path& tree,
                                          const std::set<std::string>& files);

}  // namespace tare::revisions
