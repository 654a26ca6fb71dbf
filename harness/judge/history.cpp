#include "judge/history.hpp"

#include <numeric>

#include "judge/evidence.hpp"
#include "judge/history_compilers.hpp"
#include "judge/history_findings.hpp"
#include "judge/history_gaps.hpp"
#include "judge/history_series.hpp"

namespace tare::judge {
namespace {

/// So many cases must step in one run for its place to count as known.
constexpr int steps_that_mark_a_run = 3;

std::vector<std::size_t> runs_with_many_steps(const std::vector<Series>& all) {
  std::map<std::size_t, int> counts;
  for (const Series& series : all) {
    for (const statistics::Shift& step : series.steps) ++counts[step.index];
  }
  std::vector<std::size_t> runs;
  for (const auto& [run, count] : counts) {
    if (count >= steps_that_mark_a_run) runs.push_back(run);
  }
  return runs;
}

/// What a case is and what it last measured, without what one run concluded.
Case last_measured(const Case& item) {
  Case last{item.info, item.head};
  last.head.forget_samples();
  last.head.notes.clear();
  last.head.bandwidth.reset();
  last.head.gigaflops = last.head.speed_up = std::nullopt;
  return last;
}

}  // namespace

/// By the commit's date or else the run's, then by the run's, then by arrival.
bool RunCollection::is_earlier(std::size_t one, std::size_t other) const {
  return std::tie(arrivals[one].source.date, arrivals[one].run_date, one) <
         std::tie(arrivals[other].source.date, arrivals[other].run_date, other);
}

void RunCollection::add(const std::string& file, Run run) {
  const std::size_t index = arrivals.size();
  const std::string of_run = utc_date(run.date);
  const std::string of_commit = utc_date(run.commit_date);
  arrivals.push_back(
      {{file, of_commit.empty() ? of_run : of_commit, run.commit, run.commit_subject},
       !of_commit.empty(),
       of_run});
  for (Case& item : run.cases) {
    const auto& [info, seen] = std::tie(item.info, item.head);
    const bool failed = seen.outcome == Outcome::failed;
    if (failed || has_note(seen.notes, NoteCode::unusable)) unusable_.insert(info.name);
    if (!failed && (!seen.measured() || (!seen.time && !seen.overhead))) continue;
    const auto [place, is_new] =
        places_[info.machine].try_emplace(info.identity(), records_.size());
    if (is_new) records_.emplace_back();
    Record& record = records_[place->second];
    if (failed) {
      record.failures[index] =
          seen.notes.empty() ? note(NoteCode::error, "no reason was given") : seen.notes[0];
      continue;
    }
    // An overhead over another reference is as new as one of other work.
    const int version =
        info.version + static_cast<int>(std::hash<std::string>()(info.held_against) % 1'000'000);
    record.points.push_back({index, seen.overhead ? version : info.version,
                             seen.time ? seen.time->value : -1,
                             seen.overhead ? seen.overhead->value : -1, seen.thread_factor});
    if (record.points.size() > 1 && is_earlier(index, record.latest_run)) continue;
    record.latest = std::move(item);
    record.latest_run = index;
  }
}

std::vector<RunCollection::Record> RunCollection::joined_records() const {
  std::vector<Record> joined;
  std::map<std::tuple<MachineClass, std::string, std::string>, std::vector<std::size_t>> alike;
  for (const Record& record : records_) {
    if (record.points.empty()) continue;
    const CaseInfo& info = record.latest.info;
    const auto continues = [&](std::size_t k) {
      return info.is_flat() && differ_in_settings(info.name, joined[k].latest.info.name) &&
             std::ranges::find_first_of(record.points, joined[k].points, {}, &Point::run,
                                        &Point::run) == record.points.end();
    };
    std::vector<std::size_t>& others =
        alike[{info.machine, info.suite, without_settings(info.name)}];
    const auto same = std::ranges::find_if(others, continues);
    if (same == others.end()) {
      others.push_back(joined.size());
      joined.push_back(record);
      continue;
    }
    Record& whole = joined[*same];
    std::ranges::copy(record.points, std::back_inserter(whole.points));
    whole.failures.insert(record.failures.begin(), record.failures.end());
    if (is_earlier(whole.latest_run, record.latest_run))
      std::tie(whole.latest, whole.latest_run) = std::tie(record.latest, record.latest_run);
  }
  return joined;
}

std::optional<HistoryFinding> RunCollection::judge_failures(
    const Record& record, std::size_t k, const std::vector<std::size_t>& position,
    History& history) {
  const Series& series = history.series[k];
  std::map<std::size_t, Note> since;
  for (const auto& [run, why] : record.failures) {
    if (position[run] > series.runs.back()) since[position[run]] = why;
  }
  if (since.empty()) return std::nullopt;
  const std::size_t first = since.begin()->first;
  history.standing.cases[k].assessment = {
      .verdict = Verdict::failed,
      .notes = {since.rbegin()->second,
                note(NoteCode::fails_since, name_run(first, history.runs))}};
  const Move move{k, 1, series.values.back(), series.values.back()};
  return HistoryFinding{series.runs.back(), first, false, {move}, true};
}

std::vector<std::size_t> RunCollection::put_in_order(std::vector<Source>& runs) const {
  std::vector<std::size_t> order(arrivals.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](auto one, auto other) { return is_earlier(one, other); });
  std::vector<std::size_t> places(order.size());
  for (const std::size_t arrival : order) {
    places[arrival] = runs.size();
    runs.push_back(arrivals[arrival].source);
  }
  return places;
}

Series RunCollection::series_of(const Record& record, const std::vector<std::size_t>& position,
                                std::vector<int>& versions) {
  Series series;
  series.basis = record.latest.head.overhead ? Basis::overhead : Basis::time;
  std::vector<Point> points = record.points;
  std::ranges::sort(points, {}, [&](const Point& point) { return position[point.run]; });
  for (const Point& point : points) {
    const double value =
        series.basis == Basis::overhead
            ? point.overhead
            : point.time * conversion(point.thread_factor, record.latest.head.thread_factor);
    if (value < 0) continue;
    series.runs.push_back(position[point.run]);
    series.values.push_back(value);
    versions.push_back(point.version);
  }
  return series;
}

History RunCollection::judged(const Selection& selection, const Policy& policy,
                              const Metric& metric) const {
  History history;
  history.standing.metric = metric;
  const std::vector<std::size_t> position = put_in_order(history.runs);
  Attendance attendance(history.runs);
  std::vector<const Record*> chosen;
  std::vector<std::size_t> last_runs;
  const std::vector<Record> records = joined_records();
  AxesOnOffer offer;
  for (const Record& record : records) offer.add(record.latest.info);
  selection.check_axes(offer);
  for (const Record& record : records) {
    std::vector<std::size_t> runs(record.points.size());
    std::ranges::transform(record.points, runs.begin(),
                           [&](const Point& point) { return position[point.run]; });
    for (const auto& [run, why] : record.failures) runs.push_back(position[run]);
    attendance.add(record.latest.info, runs);
    if (!selection.admits(record.latest.info)) continue;
    chosen.push_back(&record);
    last_runs.push_back(std::ranges::max(runs));
  }

  std::vector<std::vector<int>> versions;
  for (const Record* record : chosen) {
    history.standing.cases.push_back(last_measured(record->latest));
    history.series.push_back(series_of(*record, position, versions.emplace_back()));
  }
  // Half of the budget is held back for noise with heavier tails than the method assumes.
  SeriesSearch search{0, strict_error(chosen.size()) / 2, metric, {}};
  const auto assess_case = [&](std::size_t k) {
    Case& item = history.standing.cases[k];
    Series& series = history.series[k];
    search.threshold = threshold_for(item.info, series.basis, policy);
    item.assessment = assess_series(item.info, series, versions[k], history.runs, search);
    // A case that is no longer measured no longer stands regressed.
    if (const auto absence = attendance.absence(item.info, last_runs[k])) {
      item.assessment = {.verdict = Verdict::skipped, .notes = shift_notes(series, history.runs)};
      item.assessment.notes.insert(item.assessment.notes.begin(), *absence);
    }
    item.base = base_across_zero(series, item.assessment);
  };
  for (std::size_t k = 0; k != chosen.size(); ++k) assess_case(k);
  // In much noise, a small step can pass for a slope. The other cases know where to look for it.
  search.known_steps = runs_with_many_steps(history.series);
  for (std::size_t k = 0; k != chosen.size(); ++k) {
    if (history.series[k].drift && !search.known_steps.empty()) assess_case(k);
  }

  std::vector<HistoryFinding> failures;
  for (std::size_t k = 0; k != chosen.size(); ++k) {
    if (history.standing.cases[k].verdict() == Verdict::skipped) continue;
    if (auto finding = judge_failures(*chosen[k], k, position, history))
      failures.push_back(*finding);
  }
  std::vector<HistoryFinding> known = judge_new_compilers(history);
  std::ranges::copy(failures, std::back_inserter(known));

  std::set<std::string> lost = unusable_;
  for (const Record& record : records_) lost.erase(record.latest.info.name);
  std::erase_if(lost, [&](const std::string& name) { return !selection.filter.matches(name); });
  if (!lost.empty())
    history.standing.notes.push_back(
        note(NoteCode::never_usable, counted(lost.size(), "case"), *lost.begin()));
  history.findings = findings_of(history, known);
  return history;
}

}  // namespace tare::judge
