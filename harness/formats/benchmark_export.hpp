#pragma once

#include <string>

#include "model/case.hpp"

namespace tare::results {

/// The format gives a failed case a time of 0, which compare.py takes for a speed-up, and a row
/// without a time crashes it. So such cases are left out.
inline bool is_exported(const Case& item) { return item.outcome == Outcome::measured && item.time; }

/// The run as Google Benchmark's JSON, with each launch as a repetition. Names start with their
/// suite's only if there are several. Throws InputError if the run's metric is no time.
std::string to_benchmark_json(const Run& run);

}  // namespace tare::results
