// What each command prints on the terminal. Each function returns the text, and `cli` prints it.
#pragma once

#include "model/explanation.hpp"
#include "model/history.hpp"
#include "model/rules.hpp"
#include "model/summaries.hpp"
#include "report/table.hpp"

namespace tare::report {

/// What needs attention, worst first; then the rest; then the run's notes and its gate.
std::string verdict_table(const Run& run, const Style& style);

/// The overheads of the cases that several suites share, side by side. Empty if there are none.
std::string library_table(const Run& run, const Style& style);

/// The findings that matter most first; then the other cases, the classes and the gate.
std::string history_table(const History& history, const Style& style);

/// The families with their axes, and their cases.
std::string case_list(const std::vector<Case>& cases);

std::string cache_listing(const std::filesystem::path& cache,
                          const std::vector<CachedBuild>& builds, std::uintmax_t limit);

std::string baseline_table(const Baseline& baseline, const Style& style);
std::string edit_table(const std::vector<Edit>& edits, const Style& style);

/// A case's figures beside its base's or its reference's, its notes, their source lines and the
/// instructions.
std::string explanation(const Explanation& explained, const Style& style);

std::string bisection_text(const Bisection& bisection, const Style& style);

/// Each case's resolution, and then the rates with their intervals.
std::string calibration_table(const Calibration& calibration, const Style& style);

}  // namespace tare::report
