#include "report/history_digest.hpp"

#include <set>
#include <span>

#include "report/one_screen.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

/// Only a web address becomes a link: a file that someone else wrote could name a script.
std::string link_to_commit(const History& history, const std::string& commit) {
  std::string url = history.commit_url;
  const std::size_t place = url.find("{}");
  const bool is_web = url.starts_with("https://") || url.starts_with("http://");
  if (!is_web || place == std::string::npos || url.size() + commit.size() > 500) return "";
  return url.replace(place, 2, percent_encoded(commit.substr(0, commit.rfind("-dirty")), "-._"));
}

/// Such as "3 cases got worse and 1 better".
std::string count_moves(const HistoryFinding& finding) {
  if (finding.is_failure) return counted(finding.moves.size(), "case") + " began to fail";
  const std::size_t worse =
      std::ranges::count_if(finding.moves, [](const Move& move) { return move.ratio > 1; });
  const std::size_t better = finding.moves.size() - worse;
  if (worse == 0) return counted(better, "case") + " got better";
  return counted(worse, "case") + " got worse" +
         (better == 0 ? "" : fmt::format(" and {} better", better));
}

/// A commit is blamed alone only as far as the runs allow.
FindingInWords heading_of(const HistoryFinding& finding, const History& history,
                          const std::vector<std::size_t>& commits) {
  const Source& before = history.runs[finding.last_before];
  const Source& after = history.runs[finding.first_after];
  const std::string moved = count_moves(finding);
  const std::string first = name_run(finding.last_before, history.runs);
  const std::string last = name_run(finding.first_after, history.runs);
  if (finding.is_drift)
    return {"Drift, with no one commit to blame",
            fmt::format("{} between {} and {}.", moved, first, last)};

  const bool is_next = commits[finding.first_after] - commits[finding.last_before] <= 1;
  const std::string when = is_next ? fmt::format("{} at {}.", moved, last)
                                   : fmt::format("{} after {} and by {}.", moved, first, last);
  if (before.commit.empty() || after.commit.empty()) {
    return {is_next
                ? fmt::format("Run {}", finding.first_after + 1)
                : fmt::format("Runs {} to {}", finding.last_before + 2, finding.first_after + 1),
            when};
  }
  const std::string old_id = short_commit(before.commit);
  const std::string new_id = short_commit(after.commit);
  const std::string link = link_to_commit(history, after.commit);
  if (commit_key(before.commit) == commit_key(after.commit)) {
    return {"Between two runs of commit " + new_id,
            when + " The commit did not change, so look at the machine or the build.", link};
  }
  const bool skips = !after.parent.empty() && commit_key(after.parent) != commit_key(before.commit);
  if (!is_next || skips) {
    return {fmt::format("Commits {}..{}{}{}", old_id, new_id,
                        after.subject.empty() ? "" : ", up to: ", after.subject),
            when, link};
  }
  return {"Commit " + new_id + (after.subject.empty() ? "" : ": ") + after.subject,
          when + (after.parent.empty() ? " The commit measured before it was " + old_id + "." : ""),
          link};
}

/// Holds what is the same for all the lines of a history.
class MoveWriter {
 public:
  explicit MoveWriter(const History& history)
      : history_(history),
        classes_(history.classes()),
        labels_(class_labels(history)),
        one_suite_(history.standing.is_one_suite()) {}

  Line operator()(const Move& move, bool is_failure) const {
    const Case& item = history_.standing.cases[move.series];
    const CaseInfo& info = item.info;
    const auto level = [&](double value) {
      return history_.series[move.series].basis == Basis::overhead
                 ? figure(value) + "x"
                 : in_unit_of(history_.standing.metric, value);
    };
    Line line;
    line.verdict = item.verdict().value();
    line.cases = 1;
    line.name = (one_suite_ ? "" : info.suite + ": ") + info.name + (info.starred ? "*" : "");
    line.today = line.verdict == Verdict::unchanged ? "came back"
                 : line.verdict == Verdict::skipped ? "not run"
                 : line.verdict == Verdict::fresh   ? "other work"
                                                    : name_of(line.verdict);
    if (classes_.size() > 1)
      line.machine_class =
          std::to_string(std::ranges::find(classes_, info.machine) - classes_.begin() + 1);
    line.class_label = labels_.at(info.machine);
    line.change = across_zero(move.before, move.after);
    if (line.change.empty()) line.change = percent_change(move.ratio);
    line.levels = from_to(level(move.before), level(move.after));
    if (is_failure) std::tie(line.change, line.levels) = std::pair("", level(move.before));
    line.link = fmt::format("#plot-{}", move.series);
    std::ranges::copy_if(item.notes(), std::back_inserter(line.notes), [&](const Note& note) {
      return note.code == NoteCode::time_not_gated || note.code == NoteCode::since_compiler ||
             (is_failure && note.is(observed));
    });
    return line;
  }

 private:
  const History& history_;
  std::vector<MachineClass> classes_;
  std::map<MachineClass, std::string> labels_;
  bool one_suite_;
};

}  // namespace

std::vector<FindingInWords> findings_in_words(const History& history, bool of_stopped) {
  const std::vector<std::size_t> commits = commit_numbers(history.runs);
  const MoveWriter line_of_move(history);
  std::vector<FindingInWords> all;
  for (const HistoryFinding& finding : history.findings) {
    if (history.is_of_stopped_class(finding) != of_stopped) continue;
    FindingInWords& words = all.emplace_back(heading_of(finding, history, commits));
    for (const Move& move : finding.moves)
      words.lines.push_back(line_of_move(move, finding.is_failure));
    words.stands = history.stands(finding.moves[0]);
  }
  return all;
}

std::string count_findings(const std::vector<FindingInWords>& findings, std::size_t first) {
  const auto standing =
      std::ranges::count_if(std::span(findings).subspan(first), &FindingInWords::stands);
  return fmt::format("{}, {} with a case that is still regressed",
                     counted(findings.size() - first, "more finding"),
                     standing == 0 ? "none" : std::to_string(standing));
}

std::vector<Line> digest(const History& history, bool every_case) {
  const std::vector<MachineClass> classes = history.classes();
  std::set<std::size_t> told;
  for (const HistoryFinding& finding : history.findings) {
    for (const Move& move : finding.moves) told.insert(move.series);
  }
  std::vector<Line> lines;
  for (std::size_t number = 0; number != classes.size(); ++number) {
    Run run;
    run.metric = history.standing.metric;
    for (std::size_t k = 0; k != history.series.size(); ++k) {
      const Case& item = history.standing.cases[k];
      const bool is_told = told.contains(k) || item.has_note(NoteCode::class_stopped);
      if (item.info.machine == classes[number] && (every_case || !is_told))
        run.cases.push_back(item);
    }
    for (Line& line : digest(run, every_case)) {
      if (classes.size() > 1) line.name.insert(0, fmt::format("class {}, ", number + 1));
      lines.push_back(std::move(line));
    }
  }
  if (!every_case) count_unchanged(lines, "case", " without a step or a drift");
  put_in_order(lines);
  return lines;
}

std::string span_of(const History& history) {
  std::string count = counted(history.runs.size(), "run");
  if (history.runs.empty() || history.runs.front().date.empty()) return count;
  return fmt::format("{}, from {:.10} to {:.10}", count, history.runs.front().date,
                     history.runs.back().date);
}

std::map<MachineClass, std::string> class_labels(const History& history) {
  const std::vector<MachineClass> classes = history.classes();
  std::map<MachineClass, std::string> labels;
  for (const MachineClass& machine : classes) {
    MachineClass own = machine;
    for (const auto& field : machine_fields) {
      if (std::cmp_equal(std::ranges::count(classes, machine.*field.second, field.second),
                         classes.size()))
        (own.*field.second).clear();
    }
    labels[machine] = describe(own == MachineClass() && classes.size() > 1 ? machine : own);
  }
  return labels;
}

std::vector<std::string> class_legend(const History& history, bool of_stopped) {
  const std::vector<MachineClass> classes = history.classes();
  std::vector<std::string> sentences;
  for (std::size_t number = 0; classes.size() > 1 && number != classes.size(); ++number) {
    std::size_t last_run = 0;
    bool has_stopped = false;
    for (std::size_t k = 0; k != history.series.size(); ++k) {
      if (history.standing.cases[k].info.machine != classes[number]) continue;
      has_stopped = history.standing.cases[k].has_note(NoteCode::class_stopped);
      last_run = std::max(last_run, history.series[k].runs.back());
    }
    if (has_stopped != of_stopped) continue;
    const std::string traits = describe(classes[number]);
    std::string sentence = fmt::format("Class {} is {}.", number + 1,
                                       traits.empty() ? "not described in its files" : traits);
    if (has_stopped)
      sentence +=
          fmt::format(" It has stopped: its last was {}.", name_run(last_run, history.runs));
    sentences.push_back(sentence);
  }
  return sentences;
}

}  // namespace tare::report
