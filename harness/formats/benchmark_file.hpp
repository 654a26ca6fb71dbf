// Google Benchmark's JSON, read into tare's model and written from it.
#pragma once

#include "formats/benchmark_rows.hpp"
#include "model/run.hpp"
#include "os/files.hpp"

namespace tare::formats {

/// The suite of every case in such a file.
inline constexpr const char* benchmark_suite = "benchmark";

/// The rows have the column or counter that `metric` names. A measured case without a `time` has
/// the note `unusable`. With `take`, the cases go to that and not into the run. Throws InputError,
/// which names `source`.
Run run_of_rows(BenchmarkRows file, const std::string& source, const Metric& metric,
                const TakeCase& take = {});

/// The same from the text. Nothing if that is another tool's JSON, or tare's.
std::optional<Run> parse_benchmark_json(std::string text, const std::string& source,
                                        const Metric& metric);

/// Writes a file case by case. Each launch is a repetition, and cases without a time are left out.
class BenchmarkWriter {
 public:
  /// The cases of `run` are not looked at. Throws InputError if its metric is no time.
  BenchmarkWriter(const Run& run, bool names_start_with_suite, os::Sink sink);

  void add(const Case& item);
  void finish();

 private:
  Metric metric_;
  bool names_start_with_suite_;
  os::Sink sink_;
  std::size_t families_ = 0;
  const char* separator_ = "";
};

}  // namespace tare::formats
