// Most CMake projects build their benchmarks only when they are asked to. This guesses how.
#pragma once

#include <filesystem>

#include "model/error.hpp"

namespace tare::revisions {

/// For a copy whose default build made no benchmark program. It quotes the tare.toml to write.
InputError lack_of_benchmarks(const std::filesystem::path& copy);

}  // namespace tare::revisions
