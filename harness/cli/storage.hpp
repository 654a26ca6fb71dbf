#pragma once

#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/options.hpp"
#include "formats/baselines.hpp"
#include "judge/budgets.hpp"

namespace tare::cli {

/// From `--baseline`, or else from the suites' folders.
std::vector<results::Baseline> read_baselines(const Options& options,
                                              const std::vector<std::string>& suites);

/// None, if the default file does not exist.
std::vector<judge::Rule> read_rules(const Options& options);

/// Writes to `--json`, and a run also under `results/`, and says where. Returns false, after saying
/// why, if either could not be written.
bool store(const Run& run, const Options& options, const Console& console);

}  // namespace tare::cli
