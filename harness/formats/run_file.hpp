#pragma once

#include <ctime>
#include <filesystem>
#include <string>

#include "model/case.hpp"

// Results and baselines on disk. docs/formats.md lists the fields.
namespace tare::results {

inline constexpr int format_version = 1;

std::string to_json(const Run& run);

/// Throws InputError. Fields that it does not know are ignored.
Run read_run(const std::filesystem::path& path);

/// In UTC, as every date in a file is.
std::string iso_date(std::time_t time);

/// `value` to so many significant digits.
double rounded(double value, int digits);

}  // namespace tare::results
