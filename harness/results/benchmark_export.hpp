#pragma once

#include <string>

#include "results/model.hpp"

namespace tare::results {

/// The run as Google Benchmark's JSON, with each launch as a repetition. Names start with their
/// suite's only if there are several. Throws InputError if the run's metric is no time.
std::string to_benchmark_json(const Run& run);

}  // namespace tare::results
