#include "report/verdict_table.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <map>

#include "report/one_cause.hpp"
#include "report/one_screen.hpp"
#include "report/text.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

Row row_of(const Line& line) {
  Row row{{std::string(name_of(line.verdict)),
           line.name + (line.where.empty() ? "" : ", ") + line.where, line.before, line.time,
           line.value, line.host, line.overhead, line.budget, line.change, line.speed_up,
           line.gigaflops, line.rate, line.share, line.counters},
          line.verdict};
  constexpr std::size_t most_parts = 12;
  if (!line.parts.empty()) row.details.push_back(parts_in_words(line, most_parts));
  if (!line.worst.empty()) {
    row.details.push_back(fmt::format("worst of {}: {}", line.cases, line.worst));
  }
  for (const Note& note : line.notes) {
    if (!note.is(footnote)) row.details.push_back(note.message);
  }
  return row;
}

/// What is said once, and not on each row.
std::vector<std::string> footnotes(const Run& run) {
  std::vector<std::string> sentences;
  if (std::ranges::any_of(run.cases,
                          [](auto& item) { return item.info.starred && item.head.overhead; }))
    sentences.emplace_back(overhead_legend);
  if (run.count(NoteCode::few_samples) != 0) {
    sentences.push_back(
        has_note(run.notes, NoteCode::unpaired)
            ? "Some cases have too few samples for a test; " + more_repetitions(run.cases[0].info) +
                  "."
            : "Some cases got too few launches for an interval; allow more with --max-time.");
  }
  if (const std::size_t count = run.count(NoteCode::no_ordinary_run)) {
    sentences.push_back("Time ran out before " + counted(count, "case") +
                        " could be checked against an ordinary run; allow more with --max-time.");
  }
  if (run.count(NoteCode::from_aggregates) != 0) {
    sentences.emplace_back(
        "Some cases were judged from aggregates, as if their repetitions were log-normal.");
  }
  return sentences;
}

}  // namespace

std::string table_of(const std::vector<Line>& lines, const Run& run, const Style& style) {
  const std::string metric = run.metric.is_real_time() ? "time" : run.metric.name;
  std::vector<Row> rows = {
      {{"verdict", "case", "base", metric, metric, "host", "overhead", "budget", "change",
        "speed-up", "GFLOP/s", "GB/s", "of peak", "counters"}}};
  bool after_attention = false;
  for (const Line& line : lines) {
    const bool attention = needs_attention(line.verdict);
    if (!line.folded && std::exchange(after_attention, attention) && !attention)
      rows.emplace_back();
    rows.push_back(row_of(line));
  }
  return tabulate(rows, style) + '\n';
}

std::string notes_below(const Run& run, const Style& style) {
  std::string text;
  for (const Note& note : style.every_case ? run.notes : without_repeats(run.notes)) {
    if (note.is(warning)) continue;
    text += note.is(hint) ? printable(note.message) + '\n' : paragraph(note.message, style);
  }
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
  std::string text =
      paragraph(fmt::format("{}{}: {} ({}, {})", word, further_reason(gate), fmt::join(parts, ", "),
                            counted(run.cases.size(), "case"), extent),
                style);
  return text.replace(
      0, std::strlen(word),
      painted(word, gate.passed() ? Verdict::unchanged : Verdict::failed, style.colour));
}

std::string verdict_table(const Run& run, const Style& style) {
  constexpr std::size_t short_screen = 20;
  constexpr std::size_t screen = 40;
  constexpr std::size_t most_rows = 80;
  std::vector<Line> lines = digest(run, style.every_case);
  const bool by_family = !style.every_case && run.base.empty() && lines.size() > short_screen &&
                         std::ranges::any_of(run.cases, [](const Case& item) {
                           return item.head.overhead.has_value();
                         });
  if (by_family) lines = digest_by_family(run);
  std::string below;
  if (by_family)
    below += paragraph("A family's line has its worst case; --verbose shows every case.", style);
  for (const std::string& sentence : footnotes(run)) below += paragraph(sentence, style);
  below += notes_below(run, style) + library_table(run, style);
  for (const std::string& sentence : reach_in_words(run)) below += paragraph(sentence, style);
  if (run.mean_change) below += paragraph(mean_change_in_words(*run.mean_change), style);
  const std::string last = last_line(run, style, fmt::format("{:.1f} s", run.seconds.value_or(0)));
  const auto whole = [&] { return table_of(lines, run, style) + below + last; };
  if (style.every_case) return whole();
  count_undecided(lines);
  if (run.base.empty()) {
    if (lines.size() > most_rows) count_unchanged(lines, "other case", "");
    return whole();
  }
  count_calm(lines);
  const auto fits = [&] {
    return lines.size() < screen && std::cmp_less_equal(std::ranges::count(whole(), '\n'), screen);
  };
  if (fits()) return whole();
  keep_findings(lines);
  below.insert(
      0, paragraph("Some cases are only counted; --verbose and the report show them all.", style));
  while (!fits() && count_last(lines)) {
  }
  return whole();
}

}  // namespace tare::report
