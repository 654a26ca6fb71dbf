// The text of the two commands that are about one case: `tare explain` and `tare bisect`.
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace tare::report {
namespace {

std::string side_by_side(const Case& item, const Observation& base) {
  std::vector<Row> rows = {{{"per operation", "base", "head", "ratio"}}};
  if (item.head.time && base.time && item.assessment.change) {
    const Estimate& ratio = item.assessment.change->ratio;
    rows.push_back({{"time", duration(base.time->value), duration(item.head.time->value),
                     fmt::format("{} ({} to {})", figure(ratio.value), figure(ratio.low),
                                 figure(ratio.high))}});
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
  return tabulate(rows, false);
}

}  // namespace

std::string explanation(const Run& run, const std::vector<std::string>& diff, bool colour) {
  const Case& item = run.cases.at(0);
  const Verdict verdict = item.verdict().value();
  std::string text = fmt::format("{}: {}\n\n", printable(item.info.name),
                                 painted(std::string(name_of(verdict)), verdict, colour));
  if (item.base) text += side_by_side(item, *item.base) + '\n';
  for (const Note& note : item.notes()) {
    const bool in_table = (note.is(in_figures) && note.code != NoteCode::faster) ||
                          (note.is(count_rose) && note.code != NoteCode::counter_worse) ||
                          note.code == NoteCode::more_instructions;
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

std::string bisection_text(const Bisection& bisection) {
  const auto& [ends, good, suspects, gate] = bisection;
  std::string text =
      fmt::format("{}: the bad end takes {} times as long as the good one{}.\n",
                  printable(ends.info.name), spelled(ends.assessment.change.value().ratio),
                  ends.has_note(NoteCode::more_allocations) || ends.has_note(NoteCode::more_memory)
                      ? ", and allocates more"
                  : ends.has_note(NoteCode::counter_worse) ? ", and a counter is worse"
                                                           : "");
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
    text += fmt::format("  {} {}\n", commit.id, printable(commit.subject));
  return text;
}

}  // namespace tare::report
