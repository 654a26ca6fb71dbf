// What each command prints on the terminal. Each function returns the text, and `cli` prints it.
#pragma once

#include "model/history.hpp"
#include "model/rules.hpp"
#include "model/summaries.hpp"

namespace tare::report {

struct Style {
  bool colour = false;
  bool every_case = false;  ///< One row for each case, instead of groups.
};

/// What needs attention, worst first; then the rest; then the run's notes and its gate.
std::string verdict_table(const Run& run, const Style& style);

/// The overheads of the cases that several suites share, side by side. Empty if there are none.
std::string library_table(const Run& run);

/// The cases that moved, and the gate.
std::string history_table(const History& history, const Style& style);

/// The families with their axes, and their cases.
std::string case_list(const std::vector<Case>& cases);

std::string baseline_table(const Baseline& baseline);
std::string edit_table(const std::vector<Edit>& edits);

/// Base and head of a comparison's one case side by side, its notes, and the diff of its hot loop.
std::string explanation(const Run& run, const std::vector<std::string>& diff, bool colour);

std::string bisection_text(const Bisection& bisection);

/// Each case's resolution, and then the rates with their intervals.
std::string calibration_table(const Calibration& calibration);

}  // namespace tare::report
