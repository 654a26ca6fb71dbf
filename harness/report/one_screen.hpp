// A comparison of hundreds of cases must still fit a terminal. These turn its lines into counts,
// the least telling first.
#pragma once

#include "report/digest.hpp"

namespace tare::report {

/// Replaces the unchanged cases that are not singled out by a last line: their count and `phrase`.
void count_unchanged(std::vector<Line>& lines, std::string_view noun, std::string_view phrase);

/// If there are more than a few, the undecided cases that do not look slower become one line.
void count_undecided(std::vector<Line>& lines);

/// Likewise for those that need no attention, if some others do.
void count_calm(std::vector<Line>& lines);

/// Leaves out what a line's figures say already, and the cases that need no attention.
void keep_findings(std::vector<Line>& lines);

/// Counts the last line that is not a count yet. Returns false if only the first is left.
bool count_last(std::vector<Line>& lines);

/// Many programs may each have the same note. Only the first of those is kept, with their number.
Notes without_repeats(const Notes& notes);

}  // namespace tare::report
