#pragma once

#include <string>
#include <vector>

#include "formats/baselines.hpp"
#include "formats/history_file.hpp"

namespace tare::report {

struct Style {
  bool colour = false;
  bool every_case = false;  ///< One row for each case, instead of groups.
};

/// A note on the run that belongs on standard error, and not under the table.
inline bool is_warning(const Note& note) { return note.code == "other-machine"; }

/// What needs attention, worst first; then the rest; then the run's notes.
std::string verdict_table(const Run& run, const Style& style);

/// The overheads of the cases that several suites share, side by side. Empty if there are none.
std::string library_table(const Run& run);

/// One line. `headline` is coloured as a pass or as a failure.
std::string summary(const Run& run, const std::string& headline, bool passed, const Style& style);

/// The cases that moved, and the summary.
std::string history_table(const results::History& history, const std::string& headline, bool passed,
                          const Style& style);

/// The families with their axes, and their cases.
std::string case_list(const std::vector<Case>& cases);

std::string baseline_table(const results::Baseline& baseline);

/// What an update does to one entry.
struct Edit {
  std::optional<Case> before;
  std::optional<Case> after;
};

std::string edit_table(const std::vector<Edit>& edits);

}  // namespace tare::report
