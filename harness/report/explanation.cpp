#include "report/explanation.hpp"

#include <fmt/format.h>

#include "judge/findings.hpp"
#include "report/terminal.hpp"

namespace tare::report {
namespace {

std::string side_by_side(const Case& item, const Measurements& base) {
  std::vector<Row> rows = {{{"per operation", "base", "head", "ratio"}}};
  const auto add_count = [&](const char* what, double before, double after) {
    rows.push_back({{what, judge::amount(before), judge::amount(after),
                     before > 0 ? figure(after / before) : ""}});
  };
  if (item.time && base.time && item.change) {
    const Estimate& ratio = item.change->ratio;
    rows.push_back({{"time", duration(base.time->value), duration(item.time->value),
                     fmt::format("{} ({} to {})", figure(ratio.value), figure(ratio.low),
                                 figure(ratio.high))}});
  }
  if (item.allocations && base.allocations)
    add_count("allocations", base.allocations->count, item.allocations->count);
  if (item.instructions && base.instructions)
    add_count("instructions", *base.instructions, *item.instructions);
  return tabulate(rows, false);
}

}  // namespace

std::string explanation(const Run& run, const std::vector<std::string>& diff, bool colour) {
  const Case& item = run.cases.at(0);
  const Verdict verdict = item.verdict.value();
  std::string text = fmt::format("{}: {}\n\n", printable(item.name),
                                 painted(std::string(name_of(verdict)), verdict, colour));
  if (item.base) text += side_by_side(item, *item.base) + '\n';
  for (const Note& note : item.notes) {
    const bool in_table = note.code == "slower" || note.code == "change-undecided" ||
                          note.code == "more-allocations" || note.code == "more-instructions";
    if (!in_table) text += "* " + printable(note.message) + '\n';
  }
  for (const Note& note : run.notes) text += printable(note.message) + '\n';
  if (!diff.empty()) text += "\nThe hot loop (- base, + head):\n";
  for (const std::string& line : diff) {
    const Verdict hue = line.starts_with('+') ? Verdict::regressed : Verdict::improved;
    text += painted(printable(line), hue, colour && !line.starts_with(' ')) + '\n';
  }
  return text;
}

}  // namespace tare::report
