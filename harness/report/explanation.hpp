#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"

namespace tare::report {

/// Base and head of a comparison's one case side by side, its notes, and the diff of its hot loop.
std::string explanation(const Run& run, const std::vector<std::string>& diff, bool colour);

}  // namespace tare::report
