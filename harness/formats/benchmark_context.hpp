// What the "context" of a Google Benchmark file says of its run. Projects add their commit and
// their compiler to it under keys of their own choosing.
#pragma once

#include "model/run.hpp"

namespace tare::formats {

/// A run without cases: its dates, its commit, its machine class and the context itself.
Run run_in_context(const std::map<std::string, std::string>& context,
                   std::vector<double> cache_bytes);

/// The value under `key` in a run's context, or else under one that differs only in capitals and
/// punctuation. Empty if there is none.
std::string context_value(const Run& run, const std::string& key);

}  // namespace tare::formats
