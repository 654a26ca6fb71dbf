// Google Benchmark's JSON, read into tare's model and written from it.
#pragma once

#include "model/run.hpp"

namespace tare::formats {

/// The suite of every case in such a file.
inline constexpr const char* benchmark_suite = "benchmark";

/// The name of a case whose name several families have: the second is NAME#2.
std::string numbered(const std::string& name, int occurrence);

/// Reads the column or counter that `metric` names; nothing if `text` is tare's or nvbench's. A
/// measured case without a `time` has the note `unusable`. Throws InputError, which names `source`.
std::optional<Run> parse_benchmark_json(std::string text, const std::string& source,
                                        const Metric& metric);

/// Each launch is a repetition, and cases without a time are left out. Names start with their
/// suite's only if there are several. Throws InputError if the run's metric is no time.
std::string to_benchmark_json(const Run& run);

}  // namespace tare::formats
