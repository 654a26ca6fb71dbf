// Case names on their way out of a Google Benchmark program, in its listing, and back in, in a
// filter, and what a name says about its case.
#pragma once

#include <string>
#include <vector>

namespace tare::programs {

/// The names in a program's `listing`, without the lines that it also prints when it lists nothing.
/// Those may differ in their numbers, and the last may lack its line break.
std::vector<std::string> listed_names(const std::string& listing, const std::string& chatter);

/// A value for --benchmark_filter that matches just these names, of which there is at least one.
std::string exact_filter(std::vector<std::string> names);
/// About how much longer a filter becomes by a `name` that follows `last`.
std::size_t filter_growth(const std::string& last, const std::string& name);

/// What the source asked for, as the suffixes of a case's name show.
struct Traits {
  bool declares_threads = false;
  bool has_manual_time = false;
  /// The CPU clock alone decides its iterations, from its first loop on.
  bool can_be_steered = false;
  bool has_fixed_iterations = false;
  double loop_seconds = 0;  ///< From MinTime. It is 0 without that, like the next.
  double warm_up_seconds = 0;
  double repetitions = 0;
};

Traits traits_of(const std::string& name, bool has_one_thread = false);

}  // namespace tare::programs
