#include "judge/history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/run_file.hpp"
#include "judge/evidence.hpp"

namespace tare::judge {
namespace {

using results::Quantity;
using results::Source;
using results::Track;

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
std::optional<Estimate> search_version(Track& track, std::size_t begin, std::size_t end,
                                       const Search& search) {
  const bool inverted = search.higher_is_better && track.quantity != Quantity::overhead;
  const auto turned = [&](double value) { return inverted ? 1 / value : value; };
  const auto tidied = [](double value) { return results::rounded(value, 5); };
  const auto placed = [&](const statistics::Shift& shift) {
    return statistics::Shift{track.runs[begin + shift.index], tidied(shift.ratio)};
  };
  std::vector<double> costs;
  for (std::size_t k = begin; k != end; ++k) costs.push_back(turned(track.values[k]));

  const statistics::Course course = statistics::follow(costs, search.threshold, search.alpha);
  for (const auto& [first, last, from, to] : course.stretches) {
    track.levels.push_back({track.runs[begin + first], track.runs[begin + last],
                            tidied(turned(from)), tidied(turned(to))});
  }
  for (const statistics::Shift& step : course.steps) track.steps.push_back(placed(step));
  track.drift = course.drift ? std::optional(placed(*course.drift)) : std::nullopt;
  if (!course.standing) return std::nullopt;
  const auto [value, low, high] = *course.standing;
  return {{tidied(value), tidied(low), tidied(high)}};
}

std::string name_run(std::size_t index, const std::vector<Source>& runs) {
  const Source& run = runs[index];
  return fmt::format("run {} ({}{}{})", index, run.date.substr(0, 10), run.date.empty() ? "" : ", ",
                     run.commit.empty() ? run.file : "commit " + run.commit.substr(0, 10));
}

std::string name_shift(double ratio) {
  return ratio >= 2 ? fmt::format("{:.1f}x", ratio) : fmt::format("{:+.1f}%", (ratio - 1) * 100);
}

std::vector<Note> shift_notes(const Track& track, const std::vector<Source>& runs) {
  std::vector<Note> notes;
  const std::size_t untold = track.steps.size() - std::min(track.steps.size(), most_step_notes);
  for (std::size_t k = untold; k != track.steps.size(); ++k) {
    const auto [index, ratio] = track.steps[k];
    notes.push_back(
        {"step", fmt::format("a step of {} at {}", name_shift(ratio), name_run(index, runs))});
  }
  if (untold != 0) notes.push_back({"step", fmt::format("and {} more before these", untold)});
  if (track.drift) {
    notes.push_back({"drift", fmt::format("a drift of {} since {}", name_shift(track.drift->ratio),
                                          name_run(track.drift->index, runs))});
  }
  return notes;
}

/// Versions are searched apart, and the last one gives the verdict.
void judge_track(Case& item, Track& track, const std::vector<int>& versions,
                 const std::vector<Source>& runs, const Search& search) {
  std::size_t begin = 0;
  std::optional<Estimate> standing;
  for (std::size_t end = 1; end <= versions.size(); ++end) {
    if (end != versions.size() && versions[end] == versions[begin]) continue;
    standing = search_version(track, begin, end, search);
    if (end != versions.size()) begin = end;
  }
  item.notes = shift_notes(track, runs);
  item.verdict = !standing             ? Verdict::unchanged
                 : standing->value > 1 ? Verdict::regressed
                                       : Verdict::improved;
  if (standing) {
    const Basis basis = track.quantity == Quantity::overhead ? Basis::overhead : Basis::time;
    item.change = {*standing, basis, search.threshold};
  }
  if (standing && item.reference && !item.alone) {
    item.verdict = Verdict::inconclusive;
    item.notes.push_back(
        {"time-not-gated",
         "a reference's time moves with the machine; its variants' overheads are judged"});
  }
  constexpr std::size_t fewest_runs = 2 * statistics::shortest_stretch;
  if (versions.size() - begin >= fewest_runs) return;
  item.verdict = Verdict::fresh;
  item.notes.push_back(
      begin == 0 ? Note{"few-runs", fmt::format("a change takes {} runs to show", fewest_runs)}
                 : Note{"not-compared", fmt::format("not compared: its work changed at {}",
                                                    name_run(track.runs[begin], runs))});
}

/// A case that is no longer measured no longer stands regressed.
void excuse_if_gone(Case& item, std::size_t last, const std::set<std::size_t>& runs_of_suite,
                    const std::vector<Source>& runs) {
  if (std::distance(runs_of_suite.upper_bound(last), runs_of_suite.end()) < runs_until_gone) return;
  item.verdict = Verdict::skipped;
  item.change.reset();
  std::erase_if(item.notes,
                [](const Note& note) { return note.code != "step" && note.code != "drift"; });
  item.notes.insert(item.notes.begin(), {"gone", "last measured in " + name_run(last, runs)});
}

/// What a case is and what it last measured, without what one run concluded.
Case last_measured(Case item) {
  item.time_samples = item.overhead_samples = {};
  item.notes.clear();
  item.change.reset();
  item.budget.reset();
  item.bandwidth.reset();
  return item;
}

}  // namespace

void Chronicle::add(const std::string& file, const Run& run) {
  const std::size_t index = sources_.size();
  const std::string& date = run.commit_date.empty() ? run.date : run.commit_date;
  const Moment moment{date, run.date, index};
  for (const Case& item : run.cases) {
    const double time = item.time ? item.time->value : 0;
    if (item.outcome != Outcome::measured || item.verdict == Verdict::missing) continue;
    if (!item.time && !item.overhead) continue;
    auto place = places_.find(std::tie(item.machine, item.suite, item.name));
    if (place == places_.end()) {
      place =
          places_.emplace(std::tuple(item.machine, item.suite, item.name), records_.size()).first;
      records_.emplace_back();
    }
    Record& record = records_[place->second];
    if (record.sightings.empty() || moments_[record.latest_run] < moment) {
      record.latest = item;
      record.latest_run = index;
    }
    record.sightings.push_back(
        {index, item.version, time, item.overhead ? item.overhead->value : 0});
  }
  sources_.push_back({file, date, run.commit});
  moments_.push_back(moment);
  metric_ = run.metric;
}

results::History Chronicle::judged(const Pattern& filter, double threshold,
                                   bool higher_is_better) const {
  results::History history;
  history.standing.metric = metric_;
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
    auto& runs = runs_of_suite[{record.latest.machine, record.latest.suite}];
    for (const Sighting& sighting : record.sightings) runs.insert(position[sighting.run]);
    if (filter.matches(record.latest.name)) chosen.push_back(&record);
  }

  // Half of the budget is held back for noise with heavier tails than the method assumes.
  const Search search{threshold, false_alarm_budget / 2 / static_cast<double>(chosen.size()),
                      higher_is_better};
  for (const Record* record : chosen) {
    Case& item = history.standing.cases.emplace_back(last_measured(record->latest));
    Track& track = history.tracks.emplace_back();
    track.quantity = item.overhead ? Quantity::overhead : Quantity::time;
    std::vector<Sighting> sightings = record->sightings;
    std::sort(sightings.begin(), sightings.end(), [&](const Sighting& a, const Sighting& b) {
      return position[a.run] < position[b.run];
    });
    std::vector<int> versions;
    for (const Sighting& sighting : sightings) {
      const double value = item.overhead ? sighting.overhead : sighting.time;
      if (value <= 0) continue;
      track.runs.push_back(position[sighting.run]);
      track.values.push_back(value);
      versions.push_back(sighting.version);
    }
    judge_track(item, track, versions, history.runs, search);
    excuse_if_gone(item, track.runs.back(), runs_of_suite[{item.machine, item.suite}],
                   history.runs);
  }
  return history;
}

}  // namespace tare::judge
