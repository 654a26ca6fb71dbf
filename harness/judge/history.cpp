#include "judge/history.hpp"

#include <numeric>

#include "judge/evidence.hpp"
#include "judge/history_findings.hpp"
#include "judge/history_gaps.hpp"

namespace tare::judge {
namespace {

constexpr std::size_t most_step_notes = 3;

struct Search {
  double threshold = 0;
  double alpha = 0;
  bool higher_is_better = false;
};

/// Adds what the values from `begin` up to `end`, all of one version, show. Returns where they
/// stand.
std::optional<Estimate> search_version(Series& series, std::size_t begin, std::size_t end,
                                       const Search& search) {
  const bool inverted = search.higher_is_better && series.basis == Basis::time;
  // A count may be 0, and has then no logarithm.
  const double largest = *std::max_element(&series.values[begin], &series.values[end - 1] + 1);
  const double for_zero = largest == 0 ? 1 : largest / from_zero;
  const bool has_zero = std::count(&series.values[begin], &series.values[end - 1] + 1, 0.0) != 0;
  const auto turned = [&](double value) { return inverted ? 1 / value : value; };
  const auto level = [&](double cost) {
    return has_zero && turned(cost) < 1.001 * for_zero ? 0 : rounded(turned(cost), 5);
  };
  const auto runs_of = [&](statistics::Span span) {
    return statistics::Span{series.runs[begin + span.first], series.runs[begin + span.last]};
  };
  const auto placed = [&](const statistics::Shift& shift) {
    return statistics::Shift{series.runs[begin + shift.index], rounded(shift.ratio, 5),
                             runs_of(shift.likely), runs_of(shift.possible)};
  };
  std::vector<double> costs;
  for (std::size_t k = begin; k != end; ++k)
    costs.push_back(turned(series.values[k] == 0 ? for_zero : series.values[k]));

  const statistics::Course course = statistics::follow(costs, search.threshold, search.alpha);
  for (const auto& [first, last, from, to] : course.stretches) {
    series.levels.push_back(
        {series.runs[begin + first], series.runs[begin + last], level(from), level(to)});
  }
  for (const statistics::Shift& step : course.steps) series.steps.push_back(placed(step));
  series.drift = course.drift ? std::optional(placed(*course.drift)) : std::nullopt;
  return course.standing ? std::optional(rounded(*course.standing, 5)) : std::nullopt;
}

Notes shift_notes(const Series& series, const std::vector<Source>& runs) {
  Notes notes;
  const auto add = [&](NoteCode code, const statistics::Shift& shift) {
    const double ratio = shift.ratio;
    const std::string size =
        ratio >= 2 ? fmt::format("{:.1f}x", ratio) : fmt::format("{:+.1f}%", (ratio - 1) * 100);
    notes.push_back(note(code, size, name_run(shift.index, runs)));
  };
  const std::size_t untold = series.steps.size() - std::min(series.steps.size(), most_step_notes);
  for (std::size_t k = untold; k != series.steps.size(); ++k) add(NoteCode::step, series.steps[k]);
  if (untold != 0)
    notes.push_back({NoteCode::step, fmt::format("and {} more before these", untold)});
  if (series.drift) add(NoteCode::drift, *series.drift);
  return notes;
}

/// Versions are searched apart, and the last one gives the verdict.
Assessment assess_series(const CaseInfo& info, Series& series, const std::vector<int>& versions,
                         const std::vector<Source>& runs, const Search& search) {
  std::size_t begin = 0;
  std::optional<Estimate> standing;
  for (std::size_t end = 1; end <= versions.size(); ++end) {
    if (end != versions.size() && versions[end] == versions[begin]) continue;
    standing = search_version(series, begin, end, search);
    if (end != versions.size()) begin = end;
  }
  Assessment result{.verdict = Verdict::unchanged, .notes = shift_notes(series, runs)};
  if (standing) {
    result.verdict = standing->value > 1 ? Verdict::regressed : Verdict::improved;
    result.change = {*standing, series.basis, search.threshold};
  }
  if (standing && info.reference && !info.alone) {
    result.verdict = Verdict::inconclusive;
    result.notes.push_back(
        {NoteCode::time_not_gated,
         "a reference's time moves with the machine; its variants' overheads are judged"});
  }
  constexpr std::size_t fewest_runs = 2 * statistics::shortest_stretch;
  if (versions.size() - begin >= fewest_runs) return result;
  result.verdict = Verdict::fresh;
  result.notes.push_back(begin == 0
                             ? note(NoteCode::few_runs, fewest_runs)
                             : note(NoteCode::not_compared,
                                    ": its work changed at " + name_run(series.runs[begin], runs)));
  return result;
}

/// What a case is and what it last measured, without what one run concluded.
Case last_measured(const Case& item) {
  Case last{item.info, item.head};
  last.head.time_samples = last.head.overhead_samples = {};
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
    if (!seen.measured() || (!seen.time && !seen.overhead)) continue;
    const auto [place, is_new] =
        places_[info.machine].try_emplace(info.identity(), records_.size());
    if (is_new) records_.emplace_back();
    Record& record = records_[place->second];
    record.points.push_back({index, info.version, seen.time ? seen.time->value : -1,
                             seen.overhead ? seen.overhead->value : -1});
    if (!is_new && is_earlier(index, record.latest_run)) continue;
    record.latest = std::move(item);
    record.latest_run = index;
  }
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

History RunCollection::judged(const Pattern& filter, const Policy& policy,
                              const Metric& metric) const {
  History history;
  history.standing.metric = metric;
  const std::vector<std::size_t> position = put_in_order(history.runs);
  Attendance attendance(history.runs);
  std::vector<const Record*> chosen;
  for (const Record& record : records_) {
    std::vector<std::size_t> runs(record.points.size());
    std::ranges::transform(record.points, runs.begin(),
                           [&](const Point& point) { return position[point.run]; });
    attendance.add(record.latest.info, runs);
    if (filter.matches(record.latest.info.name)) chosen.push_back(&record);
  }

  // Half of the budget is held back for noise with heavier tails than the method assumes.
  const double alpha = strict_error(chosen.size()) / 2;
  for (const Record* record : chosen) {
    Case& item = history.standing.cases.emplace_back(last_measured(record->latest));
    Series& series = history.series.emplace_back();
    series.basis = item.head.overhead ? Basis::overhead : Basis::time;
    std::vector<Point> points = record->points;
    std::ranges::sort(points, {}, [&](const Point& point) { return position[point.run]; });
    std::vector<int> versions;
    for (const Point& point : points) {
      const double value = item.head.overhead ? point.overhead : point.time;
      if (value < 0) continue;
      series.runs.push_back(position[point.run]);
      series.values.push_back(value);
      versions.push_back(point.version);
    }
    const Search search{threshold_for(item.info, series.basis, policy), alpha,
                        metric.higher_is_better};
    item.assessment = assess_series(item.info, series, versions, history.runs, search);
    // A case that is no longer measured no longer stands regressed.
    if (const auto absence = attendance.absence(item.info, series.runs.back())) {
      item.assessment = {.verdict = Verdict::skipped, .notes = shift_notes(series, history.runs)};
      item.assessment.notes.insert(item.assessment.notes.begin(), *absence);
    }
  }
  history.findings = findings_of(history);
  return history;
}

}  // namespace tare::judge
