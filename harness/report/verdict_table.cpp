// The table of verdicts on the terminal, and the last line, which shows the gate.
#include <fmt/ranges.h>

#include <map>

#include "report/digest.hpp"
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace tare::report {
namespace {

Row row_of(const Line& line) {
  Row row{{std::string(name_of(line.verdict)),
           line.name + (line.where.empty() ? "" : ", ") + line.where, line.before, line.time,
           line.value, line.overhead, line.budget, line.change, line.speed_up, line.gigaflops,
           line.rate, line.share, line.counters},
          line.verdict};
  if (!line.worst.empty()) {
    row.details.push_back(fmt::format("worst of {}: {}", line.cases, line.worst));
  }
  for (const Note& note : line.notes) {
    if (!note.is(footnote)) row.details.push_back(note.message);
  }
  return row;
}

std::string table_of(const std::vector<Line>& lines, const Run& run, const Style& style) {
  const std::string metric = run.metric.is_real_time() ? "time" : run.metric.name;
  std::vector<Row> rows = {{{"verdict", "case", "base", metric, metric, "overhead", "budget",
                             "change", "speed-up", "GFLOP/s", "GB/s", "of peak", "counters"}}};
  bool after_attention = false;
  for (const Line& line : lines) {
    const bool attention = needs_attention(line.verdict);
    if (!line.folded && std::exchange(after_attention, attention) && !attention)
      rows.emplace_back();
    rows.push_back(row_of(line));
  }
  return tabulate(rows, style.colour) + '\n';
}

std::string notes_below(const Run& run) {
  std::string text;
  for (const Note& note : run.notes) text += note.is(warning) ? "" : printable(note.message) + '\n';
  return text;
}

std::string last_line(const Run& run, const Style& style, const std::string& extent) {
  std::map<Verdict, std::size_t> counts;
  for (const Case& item : run.cases) ++counts[item.verdict().value()];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  if (parts.empty()) parts.emplace_back("nothing");
  const Gate& gate = run.gate.value();
  const char* const word = gate.passed()                        ? "PASS"
                           : gate.status == Status::interrupted ? "INTERRUPTED"
                                                                : "FAIL";
  return fmt::format("{}: {} ({}, {})\n",
                     painted(word + further_reason(gate),
                             gate.passed() ? Verdict::unchanged : Verdict::failed, style.colour),
                     fmt::join(parts, ", "), counted(run.cases.size(), "case"), printable(extent));
}

}  // namespace

std::string verdict_table(const Run& run, const Style& style) {
  constexpr std::size_t most_rows = 80;
  std::vector<Line> lines = digest(run, style.every_case);
  if (!style.every_case && lines.size() > most_rows) count_unchanged(lines, "other case", "");
  std::string text = table_of(lines, run, style);
  if (std::ranges::any_of(run.cases,
                          [](auto& item) { return item.info.starred && item.head.overhead; })) {
    text += "Overhead is time over the reference's; * promises to be free.\n";
  }
  if (run.count(NoteCode::few_samples) != 0) {
    text += has_note(run.notes, NoteCode::unpaired)
                ? "Some cases have too few samples for a test; " +
                      more_repetitions(run.cases[0].info) + ".\n"
                : "Some cases got too few launches for an interval; allow more with --max-time.\n";
  }
  if (const std::size_t count = run.count(NoteCode::no_ordinary_run)) {
    text += "Time ran out before " + counted(count, "case") +
            " could be checked against an ordinary run; allow more with --max-time.\n";
  }
  if (run.count(NoteCode::from_aggregates) != 0) {
    text += "Some cases were judged from aggregates, as if their repetitions were log-normal.\n";
  }
  return text + notes_below(run) + library_table(run) +
         last_line(run, style, fmt::format("{:.1f} s", run.seconds.value_or(0)));
}

std::string history_table(const History& history, const Style& style) {
  std::string text = table_of(digest(history, style.every_case), history.standing, style);
  for (const std::string& sentence : class_legend(history)) text += printable(sentence) + '\n';
  return text + notes_below(history.standing) +
         last_line(history.standing, style, span_of(history));
}

}  // namespace tare::report
