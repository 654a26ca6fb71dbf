#pragma once

#include <string>
#include <vector>

#include "formats/history_file.hpp"
#include "report/digest.hpp"

namespace tare::report {

/// Cases share a line only if they stepped in the same runs. Those that never moved are counted.
std::vector<Line> digest(const results::History& history, bool every_case = false);

/// Such as "100 runs, from 2026-01-01 to 2026-04-10".
std::string span_of(const results::History& history);

/// Where there are several machine classes: a sentence for each, with the number that lines give
/// it.
std::vector<std::string> class_legend(const results::History& history);

}  // namespace tare::report
