// The one place where a suite uses Google Benchmark, which runs and times a variant's loop.
#pragma once

#include <cstdint>

#include "tare/suite/family.hpp"

namespace tare::suite {

/// Runs a variant's loop `iterations` times under Google Benchmark, and returns the timed seconds.
/// `lead_in` iterations come directly before, and are neither timed nor counted.
double run_loop(const VariantDefinition& variant, Slice& slice, std::int64_t iterations,
                std::int64_t lead_in = 0);

}  // namespace tare::suite
