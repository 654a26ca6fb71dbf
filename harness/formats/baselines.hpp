#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"

namespace tare::results {

/// The stored cases of one suite on one machine class.
struct Baseline {
  std::filesystem::path file;
  std::string suite;
  Machine machine;
  std::map<std::string, Case> cases;
};

/// The baselines in what was read from `file`, which may be a result file too. Only measured cases
/// count. Throws InputError for one that lacks its figures.
std::vector<Baseline> baselines_in(const Run& run, const std::filesystem::path& file);

/// The baselines of a suite under `folder`, for every machine class.
std::vector<Baseline> read_baselines(const std::filesystem::path& folder, const std::string& suite);

/// This class's baseline, or else one from the same hardware, or else from any of its kind.
const Baseline* closest(const std::vector<Baseline>& baselines, const std::string& suite,
                        const Machine& machine);

/// Where a new baseline goes: a readable name, made unique by a hash of the class.
std::filesystem::path baseline_path(const std::filesystem::path& folder, const std::string& suite,
                                    const Machine& machine);

/// What a baseline keeps of a judged case: no samples, no verdict and no idle digits.
Case baseline_entry(const Case& judged, const std::string& reason);

/// Writes those of `baselines` that belong in `file`, sorted by name.
void write_baseline_file(const std::filesystem::path& file, const std::vector<Baseline>& baselines);

}  // namespace tare::results
