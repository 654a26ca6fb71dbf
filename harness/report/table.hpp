// Lays out tables and sentences to fit a terminal. What does not fit moves to further lines.
#pragma once

#include "model/case.hpp"

namespace tare::report {

struct Style {
  bool colour = false;
  bool every_case = false;  ///< One row for each case, instead of groups.
  std::size_t width = 200;  ///< In columns. The default is for a file or a pipe.
};

std::string painted(const std::string& text, Verdict verdict, bool colour);

/// Any text as printable lines that fit. The first starts with `lead`, and the others under its
/// end.
std::string paragraph(std::string_view text, const Style& style, const std::string& lead = "");

struct Row {
  std::vector<std::string> cells;
  std::optional<Verdict> verdict = std::nullopt;  ///< Colours the first cell.
  std::vector<std::string> details = {};          ///< Lines under the column of names.
};

/// Aligns the columns. The first row is the heading, and a column with nothing else is left out.
/// A name that is too long gets a line of its own. If that is not enough, the widest columns
/// become details.
std::string tabulate(std::vector<Row> rows, const Style& style, std::size_t column_of_names = 1);

}  // namespace tare::report
