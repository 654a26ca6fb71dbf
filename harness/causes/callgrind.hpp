// Runs a program's cases under Callgrind, to count the instructions of one operation.
#pragma once

#include "sampling/plan.hpp"

namespace tare::causes {

struct Counted {
  std::optional<double> instructions;
  std::string failure;  ///< Why there is no count.
};

bool has_valgrind();

/// Counts the timed loop of each named CPU case, once it is warm. Cases that the plan lacks get no
/// entry.
std::map<std::string, Counted> count_cases(const sampling::Plan& plan,
                                           const std::vector<std::string>& names);

}  // namespace tare::causes
