// Runs a program's cases under Callgrind, to count what one operation executes.
#pragma once

#include "causes/profile.hpp"
#include "sampling/plan.hpp"

namespace tare::causes {

struct Profiled {
  std::optional<Profile> profile;
  std::string failure;  ///< Why there is none.
};

/// By the name of the case.
using Profiles = std::map<std::string, Profiled>;

bool has_valgrind();

/// Which timed loop stands for a case.
enum class Loop { own, of_reference };

/// Profiles the timed loop of each named CPU case, in that order, once it is warm. Cases that the
/// plan lacks, or that `deadline` leaves no time for, get no entry.
Profiles profile_cases(const sampling::Plan& plan, const std::vector<std::string>& names,
                       double deadline, Loop loop);

}  // namespace tare::causes
