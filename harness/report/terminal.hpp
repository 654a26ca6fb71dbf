// Figures and tables as plain text. Whatever a user wrote passes through `printable` on its way
// out.
#pragma once

#include "model/run.hpp"

namespace tare::report {

/// Users' text with its control characters made visible, so that it cannot drive a terminal.
std::string printable(std::string_view text);

/// Three significant digits, without an exponent.
std::string figure(double value);

/// Such as "1.25 us".
std::string duration(double nanoseconds);

/// A machine class in words.
std::string describe(const Machine& machine);

/// The gate's first reason in brackets, unless the counts of the verdicts say it already.
std::string further_reason(const Gate& gate);

std::string painted(const std::string& text, Verdict verdict, bool colour);

struct Row {
  std::vector<std::string> cells;
  std::optional<Verdict> verdict = std::nullopt;  ///< Colours the first cell.
  std::vector<std::string> details = {};          ///< Lines under the second cell.
};

/// Aligns the columns. The first row is the heading, and a column with nothing else is left out.
std::string tabulate(const std::vector<Row>& rows, bool colour);

}  // namespace tare::report
