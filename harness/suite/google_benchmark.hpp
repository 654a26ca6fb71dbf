#pragma once

#include <cstdint>

#include "tare/suite/family.hpp"

namespace tare::suite {

/// Runs a variant's loop `iterations` times under Google Benchmark, and returns the timed seconds.
double run_loop(const VariantDefinition& variant, Slice& slice, std::int64_t iterations);

}  // namespace tare::suite
