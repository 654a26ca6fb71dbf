// Finds a repository's renames, and suggests new ones.
#pragma once

#include "model/history.hpp"
#include "model/renames.hpp"
#include "workflows/requests.hpp"

namespace tare::workflows {

/// None if there is no renamed.json.
Renames read_renames(const Judging& judging);

/// Adds a note for each case that is missing while a like one is new.
void suggest_renames(Run& run, const Judging& judging);

/// The same, for each series that ends where a like one starts.
void suggest_renames(History& history, const Judging& judging);

}  // namespace tare::workflows
