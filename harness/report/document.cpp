#include "report/document.hpp"

#include <fmt/ranges.h>

#include "report/history_digest.hpp"
#include "report/one_screen.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

struct Topic {
  const char* title;
  bool (*holds)(const Line&);
  bool urgent;
};

template <NoteCode Wanted>
bool is_noted(const Line& line) {
  return line.has_note(Wanted);
}

template <Verdict Wanted>
bool has_verdict(const Line& line) {
  return line.verdict == Wanted;
}

/// Absolute times of references move on any shared machine.
bool is_undecided(const Line& line) {
  return line.verdict == Verdict::inconclusive &&
         !(line.folded && line.has_note(NoteCode::time_not_gated));
}

/// A line goes under the first that holds.
constexpr std::array<Topic, 14> topics = {{
    {"Regressed", has_verdict<Verdict::regressed>, true},
    {"Over budget", has_verdict<Verdict::over_budget>, true},
    {"Failed", has_verdict<Verdict::failed>, true},
    {"Missing", has_verdict<Verdict::missing>, true},
    {"Undecided, and may be slower", [](const Line& line) { return line.suspect; }, true},
    {"Accepted", is_noted<NoteCode::accepted>, true},
    {"No longer measured", is_noted<NoteCode::no_longer_measured>, true},
    {"Not compared", is_noted<NoteCode::not_compared>, true},
    {"Improved", has_verdict<Verdict::improved>, true},
    {"Inconclusive", is_undecided, false},
    {"Skipped", has_verdict<Verdict::skipped>, false},
    {"Starred, and far slower than the reference",
     [](const Line& line) {
       return line.has_cause() && !line.has_note(NoteCode::more_instructions);
     },
     false},
    {"Above the budget of other machines", is_noted<NoteCode::above_tight_budget>, false},
    {"More instructions", is_noted<NoteCode::more_instructions>, false},
}};

void sort_into_sections(const std::vector<Line>& lines, Document& document) {
  std::array<std::vector<Line>, topics.size() + 1> sorted;
  for (const Line& line : lines) {
    const auto holds = [&](const Topic& topic) { return topic.holds(line); };
    sorted.at(std::ranges::find_if(topics, holds) - topics.begin()).push_back(line);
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

/// Such as "2 regressed, 1 failed".
std::string tally(const Run& run, const std::vector<Verdict>& verdicts) {
  std::vector<std::string> parts;
  for (const Verdict verdict : verdicts) {
    if (const std::size_t count = run.count(verdict)) {
      parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

/// What a reader should look at, whether or not it failed the gate. Empty if there is nothing.
std::string trouble_in(const Run& run) {
  using enum Verdict;
  std::string verdicts = tally(run, {regressed, over_budget, failed, missing});
  if (!verdicts.empty()) return verdicts;
  if (const auto lost = run.count(NoteCode::no_longer_measured))
    return fmt::format("{} no longer measured", lost);
  const auto suspects = std::ranges::count_if(run.cases, looks_slower);
  return suspects == 0 ? "" : fmt::format("{} undecided and may be slower", suspects);
}

std::string title_of(const Run& run, const Gate& gate) {
  const std::string among = counted(run.cases.size(), "case");
  if (const std::string trouble = trouble_in(run); !trouble.empty()) {
    return fmt::format("{}, of {}{}", trouble, among, further_reason(gate));
  }
  if (!run.complete) return "interrupted, with no regression so far";
  if (has_note(gate.reasons, NoteCode::nothing_shown) ||
      has_note(gate.reasons, NoteCode::no_common_case)) {
    return "nothing was shown, in " + among;
  }
  if (has_note(run.notes, NoteCode::one_file)) return among + ", compared with nothing";
  const auto improved = run.count(Verdict::improved);
  const auto accepted = run.count(NoteCode::accepted);
  const auto undecided = std::ranges::count_if(run.cases, [](const Case& item) {
    return item.verdict() == Verdict::inconclusive && !item.has_note(NoteCode::time_not_gated);
  });
  return "no regression in " + among +
         (improved == 0 ? "" : fmt::format(", {} improved", improved)) +
         (accepted == 0 ? "" : fmt::format(", {} accepted", accepted)) +
         (undecided == 0 ? "" : fmt::format(", {} undecided", undecided)) + further_reason(gate);
}

/// The counts, with the most that could hide in an undecided case.
std::string counts_of(const Run& run) {
  using enum Verdict;
  std::string text = tally(run, {regressed, over_budget, failed, missing, inconclusive, improved,
                                 not_slower, unchanged, fresh, skipped});
  text += text.empty() ? "No cases." : ".";
  for (const std::string& sentence : reach_in_words(run)) text += " " + sentence;
  if (run.mean_change) text += " " + mean_change_in_words(*run.mean_change);
  std::pair<double, std::string> doubt = {1, ""};
  for (const Case& item : run.cases) {
    if (!item.assessment.change || item.has_note(NoteCode::time_not_gated)) continue;
    const Estimate& ratio = item.assessment.change->ratio;
    if (item.verdict() == inconclusive && ratio.high > doubt.first)
      doubt = {ratio.high, item.info.name};
  }
  if (doubt.first != 1) {
    text +=
        fmt::format(" Up to {} could hide in {:.200}.", percent_change(doubt.first), doubt.second);
  }
  return text;
}

Document outline(const Run& run, const std::vector<Line>& lines, const std::string& subject) {
  Document document;
  const Gate& gate = run.gate.value();
  document.mood = !gate.passed()                                  ? Mood::bad
                  : trouble_in(run).empty() && !run.cases.empty() ? Mood::well
                                                                  : Mood::doubtful;
  document.title = title_of(run, gate);
  document.counts = counts_of(run);
  document.has_overheads = std::ranges::any_of(
      run.cases, [](const Case& item) { return item.head.overhead || item.info.starred; });
  sort_into_sections(lines, document);
  // Without a base, the figures are all that there is to show.
  if (has_note(run.notes, NoteCode::one_file) && !document.rest.empty())
    document.sections.push_back({"Measured", std::exchange(document.rest, {}), true});
  document.brief = document.mood == Mood::well &&
                   std::ranges::none_of(document.sections,
                                        [](const Section& section) { return section.urgent; });
  document.context = {subject};
  for (const Note& note : without_repeats(run.notes)) {
    if (!note.is(hint)) document.context.push_back(note.message);
  }
  for (const Case& item : run.cases) {
    if (item.assessment.flame.empty()) continue;
    document.flames.push_back(
        {item.info.name, run.base.empty() ? "Reference" : "Base", item.assessment.flame});
  }
  return document;
}

std::string subject_of(const Run& run) {
  std::string text = !run.base.empty()
                         ? fmt::format("Compared {} with {}", short_side(run.head, run.commit),
                                       short_side(run.base, run.base_commit))
                     : run.commit.empty() ? "Measured"
                                          : "Measured commit " + abbreviated(run.commit);
  if (!run.metric.is_real_time()) text += " by " + run.metric.name + " (a change above 0 is worse)";
  if (run.machine && !run.machine->is_of_kernels()) {
    text += " on " + describe({run.machine->cpu, run.machine->gpu, run.machine->compiler, ""});
  }
  if (!run.date.empty()) text += fmt::format(", {:.10}", run.date);
  if (text == "Measured") text += " at an unknown time";
  return text + (run.complete ? "." : "; the run was interrupted.");
}

}  // namespace

Document document_of(const Run& run) { return outline(run, digest(run), subject_of(run)); }

Document without_findings(const History& history) {
  Document document = outline(history.standing, digest(history), span_of(history) + ".");
  for (const bool of_stopped : {true, false}) {
    const std::vector<std::string> classes = class_legend(history, of_stopped);
    document.context.insert(document.context.begin() + 1, classes.begin(), classes.end());
  }
  return document;
}

Document document_of(const History& history) {
  Document document = without_findings(history);
  const std::vector<FindingInWords> findings = findings_in_words(history, false);
  const std::size_t shown = std::min(findings.size(), most_findings_shown);
  if (shown != findings.size())
    document.counts += fmt::format(" The site has {}.", count_findings(findings, shown));
  for (std::size_t k = shown; k-- != 0;)
    document.sections.insert(document.sections.begin(), findings[k].section());
  document.brief = document.brief && history.standing.count(Verdict::improved) == 0;
  return document;
}

std::vector<Column> columns_of(const std::vector<Line>& lines) {
  const auto any = [&](auto is) { return std::ranges::any_of(lines, is); };
  const bool grouped =
      any([](const Line& line) { return line.cases > 1 && !line.interval.empty(); });
  std::vector<Column> columns = {{"Class", &Line::class_label},
                                 {"Change", &Line::change},
                                 {"Level", &Line::levels},
                                 {"Today", &Line::today},
                                 {grouped ? "Interval of the worst" : "Interval", &Line::interval},
                                 {"Base", &Line::before},
                                 {"Time", &Line::time},
                                 {"Value", &Line::value},
                                 {"On the host", &Line::host}};
  columns.insert(columns.end(), {{"Speed-up", &Line::speed_up}, {"GFLOP/s", &Line::gigaflops}});
  if (any([](const Line& line) { return line.change.empty() && !line.rate.empty(); }))
    columns.insert(columns.end(), {{"GB/s", &Line::rate}, {"Of peak", &Line::share}});
  // Beside a change, overheads only take room from its causes, unless a budget is at stake.
  if (any([](const Line& line) {
        return line.budget_at_stake || (line.change.empty() && !line.overhead.empty());
      })) {
    columns.insert(columns.end(), {{"Overhead", &Line::overhead}, {"Budget", &Line::budget}});
  }
  columns.push_back({"Counters", &Line::counters});
  std::erase_if(columns, [&](const Column& column) {
    return !any([&](const Line& line) { return !(line.*column.cell).empty(); });
  });
  return columns;
}

std::vector<std::string> reasons_of(const Line& line) {
  std::vector<std::string> reasons;
  for (const Note& note : line.notes) {
    const bool in_budget_column =
        note.code == NoteCode::overhead_over_budget && line.budget_at_stake;
    if (!note.is(in_figures) && !in_budget_column) reasons.push_back(note.message);
  }
  return reasons;
}

}  // namespace tare::report
