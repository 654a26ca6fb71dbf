// The names of functions and files as a reader wants them, and whose code they are.
#pragma once

#include <filesystem>

#include "model/frame.hpp"

namespace tare::causes {

/// From the best to blame to the worst. The last three never are.
enum class Owner {
  user,
  library,  ///< An installed one's header.
  shipped_case,
  language,  ///< The standard library and the compiler's intrinsics, as compiled into the program.
  harness,   ///< tare, and the benchmark framework.
  system,    ///< The system's shared libraries.
};

Owner owner_of(const Frame& frame);

/// Whether the function allocates or frees memory.
bool is_allocator(const std::string& function);

/// A function's name without its return type, its template arguments and its parameters. It may be
/// given as the linker spells it.
std::string short_name(const std::string& name);

/// Files in `root` or the working directory are then named from there.
void name_files_from(const std::filesystem::path& root, Place& place);

}  // namespace tare::causes
