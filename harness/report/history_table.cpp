// A history on the terminal: its findings, its other cases, and the classes that have stopped.
#include <map>
#include <span>

#include "report/history_digest.hpp"
#include "report/text.hpp"
#include "report/verdict_table.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

/// Replaces the lines after the first `most` by a count for each verdict.
void count_after(std::vector<Line>& lines, std::size_t most) {
  if (lines.size() <= most) return;
  std::map<Verdict, std::size_t> counts;
  for (const Line& line : std::span(lines).subspan(most)) counts[line.verdict] += line.cases;
  lines.resize(most);
  for (const auto& [verdict, count] : counts) {
    Line& line = lines.emplace_back();
    line.verdict = verdict;
    line.folded = true;
    line.name = counted(count, "other case") + " without a step or a drift";
  }
}

std::string finding_text(const FindingInWords& finding, const Style& style) {
  constexpr std::size_t most_rows = 5;
  const auto& lines = finding.lines;
  const std::size_t shown =
      style.every_case || lines.size() <= most_rows + 1 ? lines.size() : most_rows;
  std::vector<Row> rows = {{{"today", "case", "class", "change", "level"}}};
  for (const Line& line : std::span(lines).first(shown)) {
    rows.push_back(
        {{line.today, line.name, line.machine_class, line.change, line.levels}, line.verdict});
    for (const Note& each : line.notes) {
      if (each.code != NoteCode::time_not_gated) rows.back().details.push_back(each.message);
    }
  }
  std::string text = paragraph(clipped(finding.title, 160), style) +
                     paragraph(clipped(finding.summary, 400), style) + tabulate(rows, style);
  if (shown != lines.size())
    text +=
        paragraph(fmt::format("And {} more, which --verbose lists.", lines.size() - shown), style);
  return text + '\n';
}

std::string findings_text(const History& history, const Style& style) {
  const std::vector<FindingInWords> findings = findings_in_words(history, false);
  std::string text;
  for (std::size_t k = 0; k != findings.size(); ++k) {
    if (k == most_findings_shown && !style.every_case)
      return text + paragraph("--verbose lists " + count_findings(findings, k) + ".", style) + '\n';
    text += finding_text(findings[k], style);
  }
  return text;
}

std::string stopped_classes_text(const History& history, const Style& style) {
  const std::vector<std::string> classes = class_legend(history, true);
  if (classes.empty()) return "";
  std::string text =
      '\n' + paragraph("These machine classes no longer run, and cannot fail the command:", style);
  for (const std::string& sentence : classes) text += paragraph(sentence, style, "  ");
  const std::vector<FindingInWords> findings = findings_in_words(history, true);
  if (!findings.empty() && !style.every_case)
    return text +
           paragraph(
               "They have " + counted(findings.size(), "finding") + ", which --verbose lists.",
               style) +
           '\n';
  text += '\n';
  for (const FindingInWords& finding : findings) text += finding_text(finding, style);
  return text;
}

}  // namespace

std::string history_table(const History& history, const Style& style) {
  constexpr std::size_t most_other_rows = 12;
  std::vector<Line> others = digest(history, style.every_case);
  if (!style.every_case) count_after(others, most_other_rows);
  std::string text = findings_text(history, style);
  if (!others.empty()) text += table_of(others, history.standing, style);
  for (const std::string& sentence : class_legend(history, false))
    text += paragraph(sentence, style);
  text += stopped_classes_text(history, style);
  return text + notes_below(history.standing, style) +
         last_line(history.standing, style, span_of(history));
}

}  // namespace tare::report
