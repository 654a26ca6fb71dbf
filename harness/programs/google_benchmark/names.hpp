// Case names on their way out of a Google Benchmark program, in its listing, and back in, in a
// filter.
#pragma once

#include <string>
#include <vector>

namespace tare::programs {

/// The names in a program's `listing`, without the lines that it also prints when it lists nothing.
/// Those may differ in their numbers, and the last may lack its line break.
std::vector<std::string> listed_names(const std::string& listing, const std::string& chatter);

/// A value for --benchmark_filter that matches just these names.
std::string exact_filter(const std::vector<std::string>& names);

}  // namespace tare::programs
