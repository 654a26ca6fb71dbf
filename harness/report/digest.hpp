// The rows that the terminal, Markdown and HTML all show: groups of cases, with their figures in
// words.
#pragma once

#include "model/run.hpp"
#include "report/groups.hpp"

namespace tare::report {

/// A group of cases in words. A figure that does not apply is empty.
struct Line {
  Verdict verdict = Verdict::unchanged;
  std::size_t cases = 0;
  bool folded = false;  ///< `name` only counts its cases, such as "20 references".
  std::string noun;     ///< What it then counts, if that is all that it says.
  bool singled_out = false;
  bool budget_at_stake = false;  ///< Its verdict rests on a budget.
  bool suspect = false;          ///< One of its cases looks slower.
  std::string name;
  std::string where;
  std::string worst;               ///< The case that `notes` are about, if several need attention.
  std::vector<std::string> parts;  ///< If `name` only gives their one cause: which cases those are.
  double severity = 0;

  std::string before;  ///< The base's time or value.
  std::string time;
  std::string host;   ///< A GPU case's time on the host, after the base's if there is one.
  std::string value;  ///< Of a metric that is no time.
  std::string overhead;
  std::string budget;
  std::string change;
  std::string interval;  ///< Of the worst case's change, or of its overhead for a budget.
  std::string speed_up;
  std::string gigaflops;
  std::string rate;
  std::string share;
  std::string counters;  ///< A single case's own, and its label.
  Notes notes;

  // Only in a history's findings.
  std::string today;          ///< Where the case stands now.
  std::string machine_class;  ///< Its number.
  std::string class_label;
  std::string levels;
  std::string link;  ///< To its plot.

  bool has_note(NoteCode code) const { return tare::has_note(notes, code); }
  bool has_cause() const {
    return std::ranges::any_of(notes, [](const Note& note) { return note.is(cause); });
  }
};

bool needs_attention(Verdict verdict);

/// Undecided, though its whole interval lies above the threshold.
bool looks_slower(const Case& item);

/// What needs attention, worst first; then the rest; then what is only counted.
std::vector<Line> digest(const Run& run, bool every_case = false);

/// The same for a run that is too long to read: the variants that need no attention get one line
/// for each family, with its worst overhead.
std::vector<Line> digest_by_family(const Run& run);

/// That order.
void put_in_order(std::vector<Line>& lines);

}  // namespace tare::report
