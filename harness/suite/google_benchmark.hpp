#pragma once

#include <cstdint>

#include "tare/suite/family.hpp"

namespace tare::suite {

/// Runs a variant's loop `iterations` times under Google Benchmark, and returns the timed seconds.
/// With `lead_in` it does so twice, and only the second time counts.
double run_loop(const VariantDefinition& variant, Slice& slice, std::int64_t iterations, bool lead_in = false);

}  // namespace tare::suite
