// The parts of the terminal's table of verdicts that a run and a history share.
#pragma once

#include "report/digest.hpp"
#include "report/table.hpp"

namespace tare::report {

std::string table_of(const std::vector<Line>& lines, const Run& run, const Style& style);

/// The run's own notes. A command stays on one line, so that it can be copied.
std::string notes_below(const Run& run, const Style& style);

/// The gate, with the counts of the verdicts and then `extent`.
std::string last_line(const Run& run, const Style& style, const std::string& extent);

}  // namespace tare::report
