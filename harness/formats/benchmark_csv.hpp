// Google Benchmark's CSV, as the same rows that its JSON gives.
#pragma once

#include "formats/benchmark_rows.hpp"

namespace tare::formats {

/// Whether some line of `text` is the heading of such a table.
bool is_benchmark_csv(std::string_view text);

/// Throws InputError, with the line.
BenchmarkRows parse_benchmark_csv(const std::string& text, const std::string& source,
                                  const std::string& metric);

}  // namespace tare::formats
