#include "report/document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "report/history_digest.hpp"
#include "report/terminal.hpp"

namespace tare::report {
namespace {

struct Topic {
  const char* title;
  bool (*holds)(const Line&);
  bool urgent;
};

template <Verdict Wanted>
bool has_verdict(const Line& line) {
  return line.verdict == Wanted;
}

/// Absolute times of references move on any shared machine.
bool is_undecided(const Line& line) {
  return line.verdict == Verdict::inconclusive && !(line.folded && line.has_note("time-not-gated"));
}

/// A line goes under the first that holds.
constexpr std::array<Topic, 14> topics = {{
    {"Regressed", has_verdict<Verdict::regressed>, true},
    {"Over budget", has_verdict<Verdict::over_budget>, true},
    {"Failed", has_verdict<Verdict::failed>, true},
    {"Missing", has_verdict<Verdict::missing>, true},
    {"Undecided, and may be slower", [](const Line& line) { return line.suspect; }, true},
    {"Accepted", [](const Line& line) { return line.has_note("accepted"); }, true},
    {"No longer measured", [](const Line& line) { return line.has_note("no-longer-measured"); },
     true},
    {"Not compared", [](const Line& line) { return line.has_note("not-compared"); }, true},
    {"Inconclusive", is_undecided, false},
    {"Improved", has_verdict<Verdict::improved>, false},
    {"Skipped", has_verdict<Verdict::skipped>, false},
    {"Above the budget of other machines",
     [](const Line& line) { return line.has_note("above-tight-budget"); }, false},
    {"More instructions", [](const Line& line) { return line.has_note("more-instructions"); },
     false},
    {"Moved and came back",
     [](const Line& line) { return line.has_note("step") || line.has_note("drift"); }, false},
}};

void sort_into_sections(const std::vector<Line>& lines, Document& document) {
  std::array<std::vector<Line>, topics.size() + 1> sorted;
  for (const Line& line : lines) {
    const auto holds = [&](const Topic& topic) { return topic.holds(line); };
    sorted.at(std::find_if(topics.begin(), topics.end(), holds) - topics.begin()).push_back(line);
  }
  for (std::size_t k = 0; k != topics.size(); ++k) {
    if (sorted[k].empty()) continue;
    std::size_t cases = 0;
    for (const Line& line : sorted[k]) cases += line.cases;
    document.sections.push_back({fmt::format("{}: {}", topics[k].title, counted(cases, "case")),
                                 std::move(sorted[k]), topics[k].urgent});
  }
  document.rest = std::move(sorted.back());
}

std::size_t count_of(const Run& run, Verdict verdict) {
  return std::count_if(run.cases.begin(), run.cases.end(),
                       [&](const Case& item) { return item.verdict == verdict; });
}

/// Such as "2 regressed, 1 failed".
std::string tally(const Run& run, const std::vector<Verdict>& verdicts) {
  std::vector<std::string> parts;
  for (const Verdict verdict : verdicts) {
    if (const std::size_t count = count_of(run, verdict)) {
      parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::pair<Mood, std::string> headline_of(const Run& run) {
  using enum Verdict;
  const std::string among = counted(run.cases.size(), "case");
  const std::string trouble = tally(run, {regressed, over_budget, failed, missing});
  if (!trouble.empty()) {
    const bool bad = !tally(run, {regressed, over_budget, failed}).empty();
    return {bad ? Mood::bad : Mood::doubtful, fmt::format("{}, of {}", trouble, among)};
  }
  const auto lost = std::count_if(run.cases.begin(), run.cases.end(), [](const Case& item) {
    return item.has_note("no-longer-measured") && !item.has_note("accepted");
  });
  if (lost != 0) return {Mood::doubtful, fmt::format("{} no longer measured, of {}", lost, among)};
  if (const auto suspects = std::count_if(run.cases.begin(), run.cases.end(), looks_slower)) {
    return {Mood::doubtful, fmt::format("{} undecided and may be slower, of {}", suspects, among)};
  }
  if (!run.complete) return {Mood::doubtful, "interrupted, with no regression so far"};
  // A comparison that matched no case has only new ones.
  if (tally(run, {unchanged, improved}).empty() &&
      (!run.base.empty() || count_of(run, fresh) == 0)) {
    return {Mood::doubtful, "nothing was shown, in " + among};
  }
  const auto accepted = std::count_if(run.cases.begin(), run.cases.end(),
                                      [](const Case& item) { return item.has_note("accepted"); });
  const auto undecided = std::count_if(run.cases.begin(), run.cases.end(), [](const Case& item) {
    return item.verdict == inconclusive && !item.has_note("time-not-gated");
  });
  return {Mood::well, "no regression in " + among +
                          (accepted == 0 ? "" : fmt::format(", {} accepted", accepted)) +
                          (undecided == 0 ? "" : fmt::format(", {} undecided", undecided))};
}

/// The counts, with the most that could hide in an undecided case and the largest gain.
std::string counts_of(const Run& run) {
  using enum Verdict;
  std::string text = tally(run, {regressed, over_budget, failed, missing, inconclusive, improved,
                                 unchanged, fresh, skipped});
  text += text.empty() ? "No cases." : ".";
  const Case* doubt = nullptr;
  const Case* gain = nullptr;
  for (const Case& item : run.cases) {
    if (!item.change || item.has_note("time-not-gated")) continue;
    const Estimate& ratio = item.change->ratio;
    if (item.verdict == inconclusive && ratio.high > (doubt ? doubt->change->ratio.high : 1)) {
      doubt = &item;
    }
    if (item.verdict == improved && ratio.value < (gain ? gain->change->ratio.value : 1)) {
      gain = &item;
    }
  }
  if (doubt != nullptr) {
    text += fmt::format(" Up to {} could hide in {:.200}.",
                        percent_change(doubt->change->ratio.high), doubt->name);
  }
  if (gain != nullptr) {
    text += fmt::format(" The largest gain is {} in {:.200}.",
                        percent_change(gain->change->ratio.value), gain->name);
  }
  return text;
}

Document outline(const Run& run, const std::vector<Line>& lines, const std::string& subject) {
  Document document;
  std::tie(document.mood, document.title) = headline_of(run);
  document.counts = counts_of(run);
  sort_into_sections(lines, document);
  document.brief = document.mood == Mood::well &&
                   std::none_of(document.sections.begin(), document.sections.end(),
                                [](const Section& section) { return section.urgent; });
  document.context = {subject};
  for (const Note& note : run.notes) {
    if (note.code != "how-to-record" && note.code != "how-to-adopt")
      document.context.push_back(note.message);
  }
  return document;
}

std::string side(const std::string& typed, const std::string& commit) {
  const bool said = commit.empty() || typed.find(commit.substr(0, 7)) != std::string::npos;
  return said ? typed : fmt::format("{} ({:.10})", typed, commit);
}

std::string subject_of(const Run& run) {
  std::string text = !run.base.empty()
                         ? fmt::format("Compared {} with {}", side(run.head, run.commit),
                                       side(run.base, run.base_commit))
                     : run.commit.empty() ? "Measured"
                                          : fmt::format("Measured commit {:.10}", run.commit);
  if (!run.metric.empty()) text += " by " + run.metric + " (a change above 0 is worse)";
  if (run.machine && !run.machine->cpu.empty()) {
    text += " on " + describe({run.machine->cpu, run.machine->gpu, run.machine->compiler, ""});
  }
  if (!run.date.empty()) text += fmt::format(", {:.10}", run.date);
  if (text == "Measured") text += " at an unknown time";
  return text + (run.complete ? "." : "; the run was interrupted.");
}

}  // namespace

Document document_of(const Run& run) { return outline(run, digest(run), subject_of(run)); }

Document document_of(const results::History& history) {
  Document document = outline(history.standing, digest(history), span_of(history) + ".");
  const std::vector<std::string> classes = class_legend(history);
  document.context.insert(document.context.begin() + 1, classes.begin(), classes.end());
  return document;
}

std::vector<Column> columns_of(const std::vector<Line>& lines) {
  const auto any = [&](auto is) { return std::any_of(lines.begin(), lines.end(), is); };
  const bool grouped =
      any([](const Line& line) { return line.cases > 1 && !line.interval.empty(); });
  std::vector<Column> columns = {{"Change", &Line::change},
                                 {grouped ? "Interval of the worst" : "Interval", &Line::interval},
                                 {"Base", &Line::before},
                                 {"Time", &Line::time},
                                 {"Value", &Line::value}};
  // Beside a change, overheads only take room from its causes, unless a budget is at stake.
  if (any([](const Line& line) {
        return line.budget_at_stake || (line.change.empty() && !line.overhead.empty());
      })) {
    columns.insert(columns.end(), {{"Overhead", &Line::overhead}, {"Budget", &Line::budget}});
  }
  std::erase_if(columns, [&](const Column& column) {
    return !any([&](const Line& line) { return !(line.*column.cell).empty(); });
  });
  return columns;
}

std::vector<std::string> reasons_of(const Line& line) {
  std::vector<std::string> reasons;
  for (const Note& note : line.notes) {
    const bool in_figures = note.code == "slower" || note.code == "faster" ||
                            note.code == "change-undecided" ||
                            (note.code == "overhead-over-budget" && line.budget_at_stake);
    if (!in_figures) reasons.push_back(note.message);
  }
  return reasons;
}

}  // namespace tare::report
