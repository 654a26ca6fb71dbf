// The tables of `tare calibrate`.
#include "report/text.hpp"
#include "report/words.hpp"
#include "statistics/two_samples.hpp"

namespace tare::report {
namespace {

Row rate_row(const std::string& what, std::size_t hits, std::size_t trials) {
  const Estimate rate = statistics::proportion(hits, trials);
  return {{what, fmt::format("{} of {}", hits, trials), fmt::format("{:.1f}%", rate.value * 100),
           fmt::format("{:.1f}% .. {:.1f}%", rate.low * 100, rate.high * 100)}};
}

std::string median_percentage(const std::vector<double>& values) {
  return values.empty() ? "too few launches"
                        : fmt::format("{:.1f}%", statistics::median(values) * 100);
}

}  // namespace

std::string calibration_table(const Calibration& calibration, const Style& style) {
  std::vector<Row> cases = {{{"case", "noise", "smallest change flagged"}}};
  for (const auto& each : calibration.cases) {
    cases.push_back({{each.name, median_percentage(each.noise), median_percentage(each.smallest)}});
  }
  std::vector<Row> rates = {
      {{fmt::format("at a threshold of {:g}%", calibration.threshold * 100), "count", "rate",
        "95% interval"}},
      rate_row("comparisons with a false alarm", calibration.rounds_with_alarm, calibration.rounds),
      rate_row("unchanged cases left inconclusive", calibration.inconclusive, calibration.trials)};
  for (std::size_t k = 0; k != calibration.caught.size(); ++k) {
    const double percent = (Calibration::slowdowns[k] - 1) * 100;
    rates.push_back(rate_row(fmt::format("slowdowns of {:.0f}% detected", percent),
                             calibration.caught[k], calibration.trials));
  }
  std::string method =
      "The suite was compared with itself; a slowdown is those same launches with one side's times "
      "scaled.";
  if (calibration.left_out != 0) {
    method += " There was no time for " + counted(calibration.left_out, "case") +
              ", which could add false alarms; give --max-time for more.";
  }
  return tabulate(cases, style, 0) + '\n' + tabulate(rates, style, 0) + '\n' +
         paragraph(method, style);
}

}  // namespace tare::report
