#include "report/table.hpp"

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <numeric>
#include <ranges>
#include <set>

#include "report/printable.hpp"

namespace tare::report {
namespace {

constexpr std::size_t gap = 2;
/// In bytes. The JSON has the whole of a longer one.
constexpr std::size_t longest_text = 1200;

/// With the gap after each, or 0 for a column that is left out.
using Widths = std::vector<std::size_t>;

/// Cells that are wider than `most` do not count.
std::size_t column_width(const std::vector<Row>& rows, std::size_t column, std::size_t most) {
  std::size_t width = 0;
  bool is_filled = false;
  for (const Row& row : rows) {
    const std::size_t own = column < row.cells.size() ? columns_of_text(row.cells[column]) : 0;
    is_filled = is_filled || (own != 0 && &row != rows.data());
    if (own + gap <= most) width = std::max(width, own + gap);
  }
  return is_filled ? std::max(width, gap) : 0;
}

void turn_into_details(std::vector<Row>& rows, const std::set<std::size_t>& columns) {
  for (Row& row : rows | std::views::drop(1)) {
    std::vector<std::string> parts;
    for (const std::size_t k : columns) {
      if (k < row.cells.size() && !row.cells[k].empty())
        parts.push_back(rows[0].cells[k] + " " + row.cells[k]);
    }
    if (!parts.empty())
      row.details.insert(row.details.begin(), fmt::format("{}", fmt::join(parts, "; ")));
  }
}

Widths fit_columns(std::vector<Row>& rows, std::size_t names, std::size_t width) {
  Widths widths(rows[0].cells.size());
  for (std::size_t k = 0; k != widths.size(); ++k) widths[k] = column_width(rows, k, SIZE_MAX);
  const std::size_t least_for_names = std::min(std::exchange(widths[names], 0), width / 3);
  const auto others = [&] { return std::accumulate(widths.begin(), widths.end(), std::size_t{0}); };
  std::set<std::size_t> moved;
  while (others() + least_for_names > width + gap) {
    const auto widest = std::max_element(widths.begin() + 1, widths.end());
    if (widest == widths.end() || *widest == 0) break;
    moved.insert(widest - widths.begin());
    *widest = 0;
  }
  turn_into_details(rows, moved);
  widths[names] = column_width(rows, names, width + gap - std::min(others(), width));
  return widths;
}

std::string row_text(const Row& row, const Widths& widths, std::size_t names, const Style& style) {
  std::string text;
  std::size_t start = 0;  // Of the present column.
  std::size_t start_of_names = 0;
  const auto end_line = [&] { text.erase(text.find_last_not_of(" \n") + 1) += '\n'; };
  for (std::size_t k = 0; k != row.cells.size(); start += widths[k++]) {
    if (k == names) start_of_names = start;
    if (widths[k] == 0) continue;
    const std::string& cell = row.cells[k];
    const std::size_t own = columns_of_text(cell);
    if (own + gap <= widths[k]) {
      text += k == 0 && row.verdict ? painted(cell, *row.verdict, style.colour) : cell;
      text.append(widths[k] - own, ' ');
    } else {
      text += paragraph(cell, style, std::string(start, ' ')).substr(start);
      text.append(start + widths[k], ' ');
    }
  }
  end_line();
  for (const std::string& detail : row.details)
    text += paragraph(detail, style, std::string(start_of_names + gap, ' '));
  return text;
}

}  // namespace

std::string painted(const std::string& text, Verdict verdict, bool colour) {
  using Colour = fmt::terminal_color;
  static constexpr std::array<Colour, verdict_names.size()> colours = {
      Colour::red,    Colour::yellow, Colour::bright_black, Colour::red,   Colour::red,
      Colour::yellow, Colour::green,  Colour::cyan,         Colour::green, Colour::green};
  if (!colour) return text;
  return fmt::format(fmt::fg(colours.at(static_cast<std::size_t>(verdict))), "{}", text);
}

std::string paragraph(std::string_view text, const Style& style, const std::string& lead) {
  std::string lines;
  const std::size_t room = style.width - std::min(lead.size(), style.width);
  for (const std::string& line : wrapped(clipped(text, longest_text), room))
    lines += (lines.empty() ? lead : std::string(lead.size(), ' ')) + line + '\n';
  return lines;
}

std::string tabulate(std::vector<Row> rows, const Style& style, std::size_t column_of_names) {
  for (Row& row : rows) {
    for (std::string& cell : row.cells) cell = printable(cell);
  }
  const Widths widths = fit_columns(rows, column_of_names, style.width);
  std::string text;
  for (const Row& row : rows) text += row_text(row, widths, column_of_names, style);
  return text;
}

}  // namespace tare::report
