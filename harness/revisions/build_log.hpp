// Finds the cause of a failed build in what it printed.
#pragma once

#include <istream>
#include <string>

namespace tare::revisions {

/// The first error of a compiler, a linker, a build tool or the shell, on one line. If none is
/// recognised, the last lines.
std::string first_error(std::istream& log);

/// Whether such an error is a compiler's or a linker's.
bool is_in_the_code(const std::string& error);

}  // namespace tare::revisions
