// The JSON of the tools whose results are little more than a list of times. Every reader throws
// InputError.
#pragma once

#include "formats/fields.hpp"
#include "formats/figures.hpp"

namespace tare::formats {

/// A case is named by its command. It has the metrics of a shell command.
Run read_hyperfine(const Fields& root, const Metric& metric);

/// A case is named FILE::TEST, without folders, which differ with where pytest was started. Its
/// `family` is pytest's own name for it.
Run read_pytest_benchmark(const Fields& root);

/// The list of objects with a name, a value and a unit that github-action-benchmark takes.
Run read_plain_list(const Json& list, const std::string& source,
                    const std::optional<Metric>& wanted);

}  // namespace tare::formats
