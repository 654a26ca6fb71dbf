#include "judge/history.hpp"

#include "judge/evidence.hpp"

namespace tare::judge {
namespace {

/// A case is gone once so many later runs of its suite and class lack it. Fewer may be shards, or
/// runs with a filter.
constexpr std::ptrdiff_t runs_until_gone = 10;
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
  const auto turned = [&](double value) { return inverted ? 1 / value : value; };
  const auto tidied = [](double value) { return rounded(value, 5); };
  const auto placed = [&](const statistics::Shift& shift) {
    return statistics::Shift{series.runs[begin + shift.index], tidied(shift.ratio)};
  };
  std::vector<double> costs;
  for (std::size_t k = begin; k != end; ++k) costs.push_back(turned(series.values[k]));

  const statistics::Course course = statistics::follow(costs, search.threshold, search.alpha);
  for (const auto& [first, last, from, to] : course.stretches) {
    series.levels.push_back({series.runs[begin + first], series.runs[begin + last],
                             tidied(turned(from)), tidied(turned(to))});
  }
  for (const statistics::Shift& step : course.steps) series.steps.push_back(placed(step));
  series.drift = course.drift ? std::optional(placed(*course.drift)) : std::nullopt;
  return course.standing ? std::optional(rounded(*course.standing, 5)) : std::nullopt;
}

std::string name_run(std::size_t index, const std::vector<Source>& runs) {
  const Source& run = runs[index];
  return fmt::format("run {} ({}{}{})", index, run.date.substr(0, 10), run.date.empty() ? "" : ", ",
                     run.commit.empty() ? run.file : "commit " + run.commit.substr(0, 10));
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

/// A case that is no longer measured no longer stands regressed.
void excuse_if_gone(Assessment& result, const Series& series,
                    const std::set<std::size_t>& runs_of_suite, const std::vector<Source>& runs) {
  const std::size_t last = series.runs.back();
  if (std::distance(runs_of_suite.upper_bound(last), runs_of_suite.end()) < runs_until_gone) return;
  result = {.verdict = Verdict::skipped, .notes = shift_notes(series, runs)};
  result.notes.insert(result.notes.begin(), note(NoteCode::gone, name_run(last, runs)));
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

void RunCollection::add(const std::string& file, const Run& run) {
  const std::size_t index = sources_.size();
  const std::string& date = run.commit_date.empty() ? run.date : run.commit_date;
  const Moment moment{date, run.date, index};
  for (const Case& item : run.cases) {
    const auto& [info, seen] = std::tie(item.info, item.head);
    if (!seen.measured() || (seen.time.value_or(Estimate()).value == 0 && !seen.overhead)) continue;
    auto place = places_.find(std::tie(info.machine, info.suite, info.name));
    if (place == places_.end()) {
      place =
          places_.emplace(std::tuple(info.machine, info.suite, info.name), records_.size()).first;
      records_.emplace_back();
    }
    Record& record = records_[place->second];
    if (record.points.empty() || moments_[record.latest_run] < moment) {
      record.latest = item;
      record.latest_run = index;
    }
    record.points.push_back({index, info.version, seen.time ? seen.time->value : 0,
                             seen.overhead ? seen.overhead->value : 0});
  }
  sources_.push_back({file, date, run.commit});
  moments_.push_back(moment);
}

History RunCollection::judged(const Pattern& filter, const Policy& policy) const {
  History history;
  std::vector<Moment> in_order = moments_;
  std::sort(in_order.begin(), in_order.end());
  std::vector<std::size_t> position(in_order.size());
  for (const Moment& moment : in_order) {
    position[std::get<2>(moment)] = history.runs.size();
    history.runs.push_back(sources_[std::get<2>(moment)]);
  }

  std::map<std::pair<Machine, std::string>, std::set<std::size_t>> runs_of_suite;
  std::vector<const Record*> chosen;
  for (const Record& record : records_) {
    auto& runs = runs_of_suite[{record.latest.info.machine, record.latest.info.suite}];
    for (const Point& point : record.points) runs.insert(position[point.run]);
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
      if (value <= 0) continue;
      series.runs.push_back(position[point.run]);
      series.values.push_back(value);
      versions.push_back(point.version);
    }
    const Search search{threshold_for(item.info, series.basis, policy), alpha,
                        policy.higher_is_better};
    item.assessment = assess_series(item.info, series, versions, history.runs, search);
    excuse_if_gone(item.assessment, series, runs_of_suite[{item.info.machine, item.info.suite}],
                   history.runs);
  }
  return history;
}

}  // namespace tare::judge
