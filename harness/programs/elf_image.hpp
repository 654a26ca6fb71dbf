// Rewrites a finished executable or shared library so that it loads a little later than it was
// linked to. The kernel already picks a random page for it; this moves it within the page, which is
// what caches and branch predictors notice. These functions touch no file.
#pragma once

#include "programs/loose_functions.hpp"

namespace tare::programs {

/// Rewriting more than this for each launch would take longer than measuring it.
inline constexpr std::uint64_t largest_image = 32 << 20;

bool is_for_arm(std::string_view file);

/// The path of the dynamic loader that starts this file. Empty if there is none.
std::string_view dynamic_loader_of(std::string_view file);

/// The parts of a file that can bear on how it runs. Debug information names the folder in which
/// it was built, so that and the checksum of it are left out.
std::vector<std::string_view> without_debug_information(std::string_view file);

/// Where the loader looks first for the libraries of a moved file.
enum class LibrarySearch { as_linked, environment_first };

/// The loaded parts of `file`, later by a multiple of their largest alignment that `random` picks.
/// On Arm, instructions depend on places within a page, so there only the functions of the
/// `scattering` leave theirs. The dynamic loader must relocate the file. Throws Immovable.
std::string moved_image(std::string_view file, std::uint64_t random, LibrarySearch search,
                        const Scattering& scattering = {});

}  // namespace tare::programs
