#include "judge/history_series.hpp"

#include <cmath>
#include <span>

namespace tare::judge {
namespace {

constexpr std::size_t most_step_notes = 3;

/// Adds what the values from `begin` up to `end`, all of one version, show. Returns where they
/// stand.
std::optional<Estimate> search_version(Series& series, std::size_t begin, std::size_t end,
                                       const SeriesSearch& search) {
  const bool inverted = series.is_inverted(search.metric);
  const auto values = std::span(series.values).subspan(begin, end - begin);
  // A count may be 0, and has then no logarithm.
  const double largest = std::ranges::max(values);
  const double for_zero = largest == 0 ? 1 : largest / from_zero;
  const bool has_zero = std::ranges::count(values, 0.0) != 0;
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
  statistics::Hints hints{!search.metric.is_time() && series.basis == Basis::time};
  for (std::size_t k = begin; k != end; ++k) {
    costs.push_back(turned(series.values[k] == 0 ? for_zero : series.values[k]));
    if (std::ranges::binary_search(search.known_steps, series.runs[k]))
      hints.steps.push_back(k - begin);
  }

  const statistics::Course course =
      statistics::follow(costs, search.threshold, search.alpha, hints);
  for (const auto& [first, last, from, to] : course.stretches) {
    series.levels.push_back(
        {series.runs[begin + first], series.runs[begin + last], level(from), level(to)});
  }
  for (const statistics::Shift& step : course.steps) series.steps.push_back(placed(step));
  series.drift = course.drift ? std::optional(placed(*course.drift)) : std::nullopt;
  return course.standing ? std::optional(rounded(*course.standing, 5)) : std::nullopt;
}

/// A ratio to 0 is only a stand-in, and far from any other.
bool crosses_zero(const Series& series, double ratio) {
  return std::ranges::min(series.values) == 0 && std::max(ratio, 1 / ratio) > std::sqrt(from_zero);
}

std::string size_of_shift(const Series& series, const statistics::Shift& shift) {
  const double ratio = shift.ratio;
  if (crosses_zero(series, ratio)) {
    const auto after = series.values.begin() +
                       (std::ranges::lower_bound(series.runs, shift.index) - series.runs.begin());
    if (after != series.values.begin()) return from_to(amount(after[-1]), amount(*after));
  }
  return ratio >= 2 ? fmt::format("{:.1f}x", ratio) : fmt::format("{:+.1f}%", (ratio - 1) * 100);
}

}  // namespace

Notes shift_notes(const Series& series, const std::vector<Source>& runs) {
  Notes notes;
  const auto add = [&](NoteCode code, const statistics::Shift& shift) {
    notes.push_back(note(code, size_of_shift(series, shift), name_run(shift.index, runs)));
  };
  const std::size_t untold = series.steps.size() - std::min(series.steps.size(), most_step_notes);
  for (std::size_t k = untold; k != series.steps.size(); ++k) add(NoteCode::step, series.steps[k]);
  if (untold != 0)
    notes.push_back({NoteCode::step, fmt::format("and {} more before these", untold)});
  if (series.drift) add(NoteCode::drift, *series.drift);
  return notes;
}

Assessment assess_series(const CaseInfo& info, Series& series, const std::vector<int>& versions,
                         const std::vector<Source>& runs, const SeriesSearch& search) {
  series.levels.clear();
  series.steps.clear();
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
  if (versions.size() - begin >= fewest_runs || result.verdict != Verdict::unchanged) return result;
  result.verdict = Verdict::fresh;
  result.notes.push_back(begin == 0
                             ? note(NoteCode::few_runs, fewest_runs)
                             : note(NoteCode::not_compared,
                                    ": its work changed at " + name_run(series.runs[begin], runs)));
  return result;
}

std::optional<Observation> base_across_zero(const Series& series, const Assessment& assessment) {
  if (!assessment.change || !crosses_zero(series, assessment.change->ratio.value))
    return std::nullopt;
  const double earlier = series.values.back() == 0 ? std::ranges::max(series.values) : 0;
  Observation base;
  base.time = {earlier, earlier, earlier};
  return base;
}

}  // namespace tare::judge
