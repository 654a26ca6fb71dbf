// Figures, machine classes and gates in words, for every kind of output.
#pragma once

#include "model/run.hpp"
#include "report/printable.hpp"

namespace tare::report {

/// For every kind of output that shows an overhead.
inline constexpr const char* overhead_legend =
    "Overhead is time over the reference's; * promises to be free.";

/// A duration, a size or a plain number, as the metric needs.
std::string in_unit_of(const Metric& metric, double value);

/// Such as "+12.0%" or "15.4x".
std::string percent_change(double ratio);

/// "from 0" or "to 0" for a count that leaves or reaches it, whose ratio is only a stand-in. Else
/// empty.
std::string across_zero(double before, double after);
std::string across_zero(const Case& item);

/// One of those two, for a case that has a change.
std::string change_of_case(const Case& item);

/// A side of a comparison as it was typed, with its commit unless that says it already.
std::string short_side(const std::string& typed, const std::string& commit);

/// A working tree with changes must not read as the commit that it started from.
std::string abbreviated(const std::string& commit);

/// A whole sentence.
std::string mean_change_in_words(const MeanChange& mean);

/// Whole sentences on the cases that the change touches, and on what it changes that none executes.
std::vector<std::string> reach_in_words(const Run& run);

/// A machine class in words.
std::string describe(const MachineClass& machine);

/// The gate's first reason in brackets, unless the counts of the verdicts say it already.
std::string further_reason(const Gate& gate);

}  // namespace tare::report
