// What the readers of other tools' results share. Most of those tools give only a name and some
// figures for each case.
#pragma once

#include "model/run.hpp"

namespace tare::formats {

using NamedObservations = std::vector<std::pair<std::string, Observation>>;

/// A repeated name gets a number.
Run run_of(NamedObservations cases, const Metric& metric, const MachineClass& machine);

/// Its value is the mean of the repetitions. One that is out of range makes the case `unusable`.
Observation observe_repetitions(std::vector<double> values, const Metric& metric);

/// Of a time whose `count` samples were not kept.
Observation observe_mean(double mean, double deviation, double count);

/// NaN unless all of `text` is one number. It may have commas between its thousands.
double number_in(std::string text);

struct UnknownUnit : InputError {
  using InputError::InputError;
};

/// A number as a program printed it.
struct Figure {
  std::string name;
  double value = 0;
  std::string unit;
  double last_digit = 0;  ///< What that is worth, or 0 if it is not known.
};

/// Figures with one name are repetitions. A rate becomes the time for one byte, operation or item,
/// so that all cases have one metric. With a `wanted` metric that is no time, the figures in that
/// unit count, or else those whose unit is unknown. Throws UnknownUnit if there is none to say
/// which way is better for such a unit.
Run run_of_figures(const std::vector<Figure>& figures, const std::optional<Metric>& wanted,
                   const std::string& source);

}  // namespace tare::formats
