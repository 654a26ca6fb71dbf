#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "causes/profile.hpp"
#include "programs/program.hpp"
#include "sampling/plan.hpp"

namespace tare::measure {

struct Profiled {
  std::optional<Profile> profile;
  std::string failure;  ///< Why there is none.
};

/// The note that is due if valgrind cannot be started.
std::optional<Note> lacks_valgrind();

/// Runs the timed region of each named CPU case under Callgrind, in that order, once it is warm.
/// Cases that the plan lacks, or that `deadline` leaves no time for, get no entry.
std::map<std::string, Profiled> profile_cases(
    Target& target, const Plan& plan, const std::vector<std::string>& names,
    double deadline = std::numeric_limits<double>::infinity());

}  // namespace tare::measure
