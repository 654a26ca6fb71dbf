#include "report/terminal.hpp"

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <cmath>

namespace tare::report {

std::string printable(std::string_view text) {
  std::string result;
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    const bool c1_control = previous == 0xc2 && byte >= 0x80 && byte < 0xa0;
    if (c1_control) result.pop_back();
    if (byte == '\n') {
      result += "\\n";
    } else if (byte < 0x20 || byte == 0x7f || c1_control) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += static_cast<char>(byte);
    }
    previous = byte;
  }
  return result;
}

std::string figure(double value) {
  return fmt::format("{:.{}f}", value, value < 9.995 ? 2 : value < 99.95 ? 1 : 0);
}

std::string duration(double nanoseconds) {
  for (const char* unit : {"ns", "us", "ms"}) {
    if (nanoseconds < 999.5) return figure(nanoseconds) + " " + unit;
    nanoseconds /= 1000;
  }
  return figure(nanoseconds) + " s";
}

std::string describe(const Machine& machine) {
  std::vector<std::string> traits = {machine.cpu, machine.gpu, machine.compiler, machine.flags};
  std::erase(traits, "");
  return fmt::format("{}", fmt::join(traits, "; "));
}

std::string further_reason(const Gate& gate) {
  const bool said = gate.reasons.empty() || gate.reasons[0].is(in_figures);
  return said ? "" : " (" + printable(gate.reasons[0].message) + ")";
}

std::string painted(const std::string& text, Verdict verdict, bool colour) {
  using Colour = fmt::terminal_color;
  static constexpr std::array<Colour, verdict_names.size()> colours = {
      Colour::red,    Colour::yellow, Colour::bright_black, Colour::red,  Colour::red,
      Colour::yellow, Colour::green,  Colour::cyan,         Colour::green};
  if (!colour) return text;
  return fmt::format(fmt::fg(colours.at(static_cast<std::size_t>(verdict))), "{}", text);
}

std::string tabulate(const std::vector<Row>& rows, bool colour) {
  std::vector<std::size_t> widths(rows.front().cells.size(), 0);
  for (auto row = rows.rbegin(); row != rows.rend(); ++row) {
    for (std::size_t k = 0; k != row->cells.size(); ++k) {
      const bool lone_heading = &*row == rows.data() && widths[k] == 0;
      if (!lone_heading) widths[k] = std::max(widths[k], printable(row->cells[k]).size());
    }
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t k = 0; k != row.cells.size(); ++k) {
      if (widths[k] == 0) continue;
      const std::string cell = fmt::format("{:<{}}  ", printable(row.cells[k]), widths[k]);
      line += k == 0 && row.verdict ? painted(cell, *row.verdict, colour) : cell;
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + '\n';
    for (const std::string& detail : row.details) {
      text += fmt::format("{:{}}{}\n", "", widths[0] + 4, printable(detail));
    }
  }
  return text;
}

}  // namespace tare::report
