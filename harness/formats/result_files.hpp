// The JSON that commands write and read. docs/formats.md lists the fields. Every reader throws
// InputError, which names the file and the place in it.
#pragma once

#include <filesystem>

#include "model/history.hpp"
#include "model/summaries.hpp"

namespace tare::formats {

std::string to_json(const Run& run);
std::string to_json(const History& history);
std::string to_json(const Bisection& bisection);
std::string to_json(const Calibration& calibration);
std::string to_json(const Gate& gate);

/// Whether a file that was found in a folder is meant to be one: JSON, Catch2's XML or Google
/// Benchmark's CSV.
bool is_result_file(const std::filesystem::path& path);

/// One of tare's result files, or a baseline.
Run read_run(const std::filesystem::path& path);

/// That, or a file of another tool's. Without a `wanted` metric, tare's
/// files give the one that they hold, and the others real time. One of those in which no case has
/// the metric is refused if it `must_have_it`.
Run read_results(const std::filesystem::path& path, const std::optional<Metric>& wanted = {},
                 bool must_have_it = true);

/// Nothing for one of tare's own files. Errors call it `source`.
std::optional<Run> read_other_tools_results(const std::filesystem::path& path,
                                            const std::string& source,
                                            const std::optional<Metric>& wanted);

/// Like `read_results`, but hands over each case and keeps none. tare's and Google Benchmark's
/// files are then never in memory as cases, which take several times the room.
Run for_each_case(const std::filesystem::path& path, const TakeCase& take);

/// Nothing if the file is valid JSON of another kind.
std::optional<History> read_history(const std::filesystem::path& path);

/// Whether `tare history` wrote the file.
bool is_history(const std::filesystem::path& path);

}  // namespace tare::formats
