#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "model/case.hpp"

// Reads tare's result files and Google Benchmark's into one model.
namespace tare::results {

/// The column of a Google Benchmark file that is judged.
struct Metric {
  std::string name = "real_time";
  bool higher_is_better = false;
  bool direction_assumed = false;  ///< Neither its name nor the user said which way is better.
};

/// NAME, NAME:higher or NAME:lower.
Metric parse_metric(const std::string& text);

/// The suite of every case in a Google Benchmark file.
inline constexpr const char* benchmark_suite = "benchmark";

/// The name of a case whose name several families have: the second is NAME#2.
std::string numbered(const std::string& name, int occurrence);

/// Reads Google Benchmark's JSON; nothing if `text` is one of tare's files. A measured case without
/// a `time` has the note `unusable`. Throws InputError, which names `source`.
std::optional<Run> parse_benchmark_json(std::string text, const std::string& source,
                                        const Metric& metric);

/// Throws InputError.
Run read_results(const std::filesystem::path& path, const Metric& metric = {});

}  // namespace tare::results
