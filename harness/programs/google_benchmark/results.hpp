// What a running Google Benchmark program has written about its cases.
#pragma once

#include "programs/google_benchmark/program.hpp"
#include "protocol/turns.hpp"

namespace tare::programs {

/// One case's rows.
struct Written {
  Observation of_metric;
  double real_seconds = 0;  ///< Of one iteration, in the median repetition. 0 if it is unusable.
  double cpu_seconds = 0;
  double iterations = 0;  ///< 0 if the case reports only aggregates.

  /// Why it has no value, if it has none.
  std::optional<ProgramError> failure() const;
  Reading reading() const;
};

/// Those of the `families` that a results file has rows for, from its byte `first` on. The file may
/// lack its end. Throws InputError.
std::map<std::size_t, Written> parse_results(std::string_view file, std::size_t first,
                                             const BenchmarkProgram& program,
                                             const std::vector<std::size_t>& families);

}  // namespace tare::programs
