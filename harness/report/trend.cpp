#include "report/trend.hpp"

#include <cmath>

namespace tare::report {
namespace {

/// By run: the sum of the logarithms of the changes, and their number.
using Links = std::map<std::size_t, std::pair<double, int>>;

void add_links(const Series& series, const Metric& metric, Links& links) {
  links[series.runs[0]];
  for (std::size_t k = 1; k != series.runs.size(); ++k) {
    const std::size_t run = series.runs[k];
    // A level that starts without a step may be that of other work.
    const bool is_break = std::ranges::count(series.levels, run, &statistics::Stretch::first) >
                          std::ranges::count(series.steps, run, &statistics::Shift::index);
    const double change = std::log(series.values[k] / series.values[k - 1]);
    if (!std::isfinite(change) || (is_break && std::abs(change) > std::log(plain_ratio))) continue;
    links[run].first += series.is_inverted(metric) ? -change : change;
    ++links[run].second;
  }
}

}  // namespace

std::vector<Trend> trends_of(const History& history) {
  std::vector<Trend> trends;
  for (const MachineClass& machine : history.classes()) {
    Trend trend{machine};
    Links links;
    for (std::size_t k = 0; k != history.series.size(); ++k) {
      const Case& item = history.standing.cases[k];
      // The time of a reference with variants tells of the machine.
      if (item.info.machine != machine || item.has_note(NoteCode::class_stopped) ||
          (item.info.reference && !item.info.alone))
        continue;
      ++trend.cases;
      add_links(history.series[k], history.standing.metric, links);
    }
    double sum = 0;
    for (const auto& [run, link] : links) {
      sum += link.first / std::max(link.second, 1);
      trend.runs.push_back(run);
      trend.values.push_back(rounded(std::exp(sum), 5));
    }
    if (trend.runs.size() > 1) trends.push_back(trend);
  }
  return trends;
}

}  // namespace tare::report
