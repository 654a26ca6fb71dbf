#include "judge/history_gaps.hpp"

namespace tare::judge {
namespace {

/// Fewer later commits than this may be shards, or runs with a filter.
constexpr std::size_t commits_until_gone = 10;

/// An outage long ago says little of how often a class runs today.
constexpr int recent_commits = 100;

}  // namespace

void Attendance::add(const CaseInfo& info, const std::vector<std::size_t>& runs) {
  OfClass& machine = classes_[info.machine];
  std::vector<bool>& measured = machine.commits_of_suites[info.suite];
  measured.resize(commits_.back() + 1);
  for (const std::size_t run : runs) {
    measured[commits_[run]] = true;
    machine.last_run = std::max(machine.last_run, run);
  }
}

/// It has been silent for twice as long as it lately ever was, both in commits and in time. Without
/// dates, the order of the runs is only that of their files' names, and shows nothing.
bool Attendance::has_stopped(const OfClass& machine) const {
  const auto time_of = [&](std::size_t commit) {
    return seconds_of(
        runs_[std::ranges::upper_bound(commits_, commit) - commits_.begin() - 1].date);
  };
  const std::size_t last = commits_[machine.last_run];
  const std::size_t missed = commits_.back() - last;
  const std::time_t silence = time_of(commits_.back()) - time_of(last);
  if (runs_[machine.last_run].date.empty() || silence == 0 || missed < commits_until_gone)
    return false;
  std::size_t later = last;
  int seen = 0;
  for (std::size_t commit = last; commit-- != 0 && seen != recent_commits;) {
    const auto has_it = [&](const auto& suite) { return suite.second[commit]; };
    if (std::ranges::none_of(machine.commits_of_suites, has_it)) continue;
    const bool is_dated = time_of(commit) != 0;
    if (2 * (later - commit) >= missed ||
        (is_dated && 2 * (time_of(later) - time_of(commit)) >= silence))
      return false;
    later = commit;
    ++seen;
  }
  return true;
}

std::optional<Note> Attendance::absence(const CaseInfo& info, std::size_t last_run) {
  OfClass& machine = classes_.at(info.machine);
  if (!machine.has_stopped) machine.has_stopped = has_stopped(machine);
  if (*machine.has_stopped) return note(NoteCode::class_stopped, name_run(machine.last_run, runs_));
  const std::vector<bool>& measured = machine.commits_of_suites.at(info.suite);
  const auto since = measured.begin() + static_cast<std::ptrdiff_t>(commits_[last_run]) + 1;
  if (std::count(since, measured.end(), true) < std::ptrdiff_t{commits_until_gone})
    return std::nullopt;
  return note(NoteCode::gone, name_run(last_run, runs_));
}

}  // namespace tare::judge
