// The text of the two commands that are about one case: `tare explain` and `tare bisect`.
#include "report/text.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

constexpr std::size_t most_frames = 3;
constexpr std::size_t most_falls = 3;
constexpr std::size_t most_rises = 7;

using SideNames = std::pair<const char*, const char*>;

std::string side_by_side(const Case& item, const Observation& base,
                         const std::optional<Estimate>& ratio, SideNames sides,
                         const Style& style) {
  std::vector<Row> rows = {{{"per operation", sides.first, sides.second, "ratio"}}};
  if (item.head.time && base.time && ratio) {
    rows.push_back({{"time", duration(base.time->value), duration(item.head.time->value),
                     fmt::format("{} ({})", figure(ratio->value),
                                 range(figure(ratio->low), figure(ratio->high)))}});
  }
  for (const auto role : {CountedMetric::gated, CountedMetric::noted}) {
    for (const CountedMetric& count : counted_metrics()) {
      const std::string& name = count.metric.name;
      if (count.role != role || !item.head.counts.contains(name) || !base.counts.contains(name))
        continue;
      const double before = base.counts.at(name);
      const double after = item.head.counts.at(name);
      if (count.of_memory && before == 0 && after == 0) continue;
      rows.push_back(
          {{name, amount(before), amount(after), before > 0 ? figure(after / before) : ""}});
    }
  }
  return tabulate(rows, style, 0) + '\n';
}

std::string source_of(const Place& place, const Style& style) {
  if (place[0].file.empty()) return "";
  std::string text = "\n";
  for (std::size_t k = 0; k != std::min(place.size(), most_frames); ++k) {
    const Frame& frame = place[k];
    text += paragraph((k == 0 ? "In " : "called from ") + frame.spelled(), style);
    if (!frame.text.empty())
      text += paragraph(frame.text, style, fmt::format("{:>6} | ", frame.line));
  }
  return text;
}

/// Rises come first. Without another side, all rows are rises.
std::string share_table(const std::vector<TimeShare>& shares, const char* noun,
                        const std::optional<SideNames>& sides, const Style& style) {
  if (shares.empty()) return "";
  std::vector<Row> rows = {{{fmt::format("  {}", noun), sides ? sides->first : "",
                             sides ? sides->second : "time", "at"}}};
  for (const bool rises : {true, false}) {
    const std::size_t last = rows.size() + (rises ? most_rises : most_falls);
    for (const auto& [name, base, head, place] : shares) {
      if ((head > base) != rises || rows.size() == last) continue;
      const bool has_line = !place.empty() && !place[0].file.empty();
      const std::string file = has_line ? place[0].file.substr(place[0].file.rfind('/') + 1) : "";
      const auto time = [](double value) { return value == 0 ? "0" : duration(value); };
      Row& row =
          rows.emplace_back(Row{{(!sides  ? "  "
                                  : rises ? "+ "
                                          : "- ") +
                                     name,
                                 sides ? time(base) : "", time(head),
                                 has_line ? fmt::format("{}:{}", file, place[0].line) : ""}});
      if (sides) row.verdict = rises ? Verdict::regressed : Verdict::improved;
    }
  }
  const std::size_t untold = shares.size() + 1 - rows.size();
  return '\n' + tabulate(rows, style, 0) +
         (untold == 0 ? "" : fmt::format("  and {} more\n", untold));
}

}  // namespace

std::string explanation(const Explanation& explained, const Style& style) {
  const auto& [run, reference, places, lines, instructions, stacks] = explained;
  const Case& item = run.cases.at(0);
  const Verdict verdict = item.verdict().value();
  const SideNames sides = reference ? SideNames("reference", "variant") : SideNames("base", "head");
  std::string finding(name_of(verdict));
  if (reference) {
    finding = figure(item.head.overhead.value().value) + " times its reference" +
              (verdict == Verdict::fresh ? "" : ", " + finding);
  } else if (verdict == Verdict::fresh && item.head.time && run.base.empty()) {
    finding = in_unit_of(run.metric, item.head.time->value) + " per operation";
  }
  std::string text =
      painted(paragraph(item.info.name + ": " + finding, style), verdict, style.colour) + '\n';
  if (reference) text += side_by_side(item, *reference, item.head.overhead, sides, style);
  if (item.base) {
    const auto& change = item.assessment.change;
    text += side_by_side(item, *item.base, change ? std::optional(change->ratio) : std::nullopt,
                         sides, style);
  }
  for (const Note& note : item.notes()) {
    const bool in_table = (note.is(in_figures) && note.code != NoteCode::faster) ||
                          (note.is(count_rose) && note.code != NoteCode::counter_worse) ||
                          note.code == NoteCode::more_instructions;
    if (!in_table) text += paragraph(note.message, style, "* ");
  }
  for (const Note& note : run.notes) text += paragraph(note.message, style);
  for (const Place& place : places) text += source_of(place, style);
  const auto other = reference || item.base ? std::optional(sides) : std::nullopt;
  if (!text.ends_with("\n\n")) text += '\n';
  if (lines.empty()) return text.substr(0, text.size() - 1);
  return text +
         paragraph(other ? "Where the time of one operation differs most:"
                         : "Where the time of one operation goes:",
                   style) +
         share_table(lines, "function", other, style).substr(1) +
         share_table(instructions, "instruction", other, style);
}

std::string bisection_text(const Bisection& bisection, const Style& style) {
  const auto& [ends, good, suspects, gate] = bisection;
  std::string text = paragraph(
      fmt::format("{}: the bad end takes {} times as long as the good one{}.", ends.info.name,
                  spelled(ends.assessment.change.value().ratio),
                  ends.has_note(NoteCode::more_allocations) || ends.has_note(NoteCode::more_memory)
                      ? ", and allocates more"
                  : ends.has_note(NoteCode::counter_worse) ? ", and a counter is worse"
                                                           : ""),
      style);
  if (suspects.empty()) {
    return text +
           (gate.passed() ? "That is no regression" : "Whether the ends differ is undecided") +
           ", so no commit is blamed.\n";
  }
  text += suspects.size() == 1
              ? "The first bad commit is\n"
              : fmt::format("It cannot be told which of {:.12}..{:.12} is to blame:\n", good.id,
                            suspects.back().id);
  for (const Commit& commit : suspects)
    text += paragraph(commit.id + " " + commit.subject, style, "  ");
  return text;
}

}  // namespace tare::report
