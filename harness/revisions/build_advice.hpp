// Most CMake projects build their benchmarks only when they are asked to. This guesses how.
#pragma once

#include <filesystem>

#include "model/error.hpp"
#include "revisions/build.hpp"

namespace tare::revisions {

/// Before a default build, which may take many minutes to show that it makes no benchmark.
void warn_of_own_project(const Builder& builder);

/// For a copy whose default build made no benchmark program. It quotes the tare.toml to write.
InputError lack_of_benchmarks(const std::filesystem::path& copy);

}  // namespace tare::revisions
