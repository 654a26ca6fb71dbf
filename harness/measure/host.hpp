#pragma once

#include <string>

namespace tare::measure {

/// With the family and model numbers, since virtual machines give many CPUs one name.
std::string cpu_model();

/// The commit checked out in the working directory, with `-dirty` if tracked files have changed.
/// Empty outside a repository.
std::string current_commit();

}  // namespace tare::measure
