// Turns measured overheads into budgets, for `baseline update --adopt-budgets`.
#pragma once

#include <filesystem>

#include "model/case.hpp"

namespace tare::workflows {

struct Adoption {
  std::string text;       ///< The whole budgets file, with the new rules in it.
  std::size_t rules = 0;  ///< How many are new. With none, `text` is empty.
};

/// Adds to the rules of `file`, which need not exist and is not written. A variant that has no
/// overhead budget gets a wide rule for every machine and a tight one for its own class. One that
/// has tight rules for other classes only gets the tight rule. Throws InputError.
Adoption adopt_budgets(const std::filesystem::path& file, const std::vector<Case>& cases,
                       const std::string& reason);

}  // namespace tare::workflows
