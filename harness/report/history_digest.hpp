// A history in words, for every kind of output: its findings, its classes and its other cases.
#pragma once

#include "report/document.hpp"

namespace tare::report {

/// On the terminal without --verbose, and in Markdown.
inline constexpr std::size_t most_findings_shown = 10;

struct FindingInWords {
  std::string title;      ///< The commit with its subject, or the range.
  std::string summary;    ///< Sentences: how many cases moved, and when.
  std::string link = {};  ///< To the commit's page. Empty if there is none.
  std::vector<Line> lines = {};
  bool stands = false;  ///< A case that got worse here is still regressed.

  Section section() const { return {title, lines, true, summary, link}; }
};

/// Those of the classes that still run, or else of those that have stopped.
std::vector<FindingInWords> findings_in_words(const History& history, bool of_stopped);

/// Such as "3 more findings, 1 with a case that is still regressed", for those from `first` on.
std::string count_findings(const std::vector<FindingInWords>& findings, std::size_t first);

/// The cases of running classes that are in no finding, or else a line for every case.
std::vector<Line> digest(const History& history, bool every_case = false);

/// Such as "100 runs, from 2026-01-01 to 2026-04-10".
std::string span_of(const History& history);

/// What tells each class from the others, such as its compiler. Empty if there is only one.
std::map<MachineClass, std::string> class_labels(const History& history);

/// A sentence for each class that still runs, or else for each that has stopped, with the number
/// that lines give it. Empty if the history has only one class.
std::vector<std::string> class_legend(const History& history, bool of_stopped);

}  // namespace tare::report
