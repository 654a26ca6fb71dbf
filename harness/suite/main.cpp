// What is compiled as part of each suite, so that it has the suite's own compiler, flags and
// release of Google Benchmark. No other file drives that library. This one keeps to what versions
// 1.7 to 1.9 share: it names no Benchmark type, reads no error field, and lets exceptions carry
// failures.
#include <exception>

#include "tare/suite.hpp"

namespace tare::suite {
namespace {

/// Running more than once is safe only with a reporter of one's own.
class Collector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) seconds = run.real_accumulated_time;
  }

  std::optional<double> seconds;
};

}  // namespace

double detail::run_loop(const VariantDefinition& variant, Slice& slice, std::int64_t iterations,
                        std::int64_t lead_in) {
  std::exception_ptr thrown;
  // Each run expands every registered benchmark, so only this one is registered.
  benchmark::ClearRegisteredBenchmarks();
  const auto body = [&](benchmark::State& state) {
    slice.allocations = {};
    try {
      if (!thrown) return variant.loop(state, slice);
    } catch (...) {
      thrown = std::current_exception();
    }
    state.SkipWithError("threw");
  };
  // Two benchmarks and not two repetitions: an error in only one repetition aborts the process.
  for (const std::int64_t count : {lead_in, iterations}) {
    if (count == 0) continue;
    auto* registered = benchmark::RegisterBenchmark("slice", body);
    registered->Iterations(count)->Repetitions(1);
    if (slice.stopwatch != nullptr) registered->UseManualTime();
  }

  Collector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  if (thrown) std::rethrow_exception(thrown);
  if (!collector.seconds) throw std::runtime_error("Google Benchmark ran nothing");
  return *collector.seconds;
}

}  // namespace tare::suite

#define TARE_TEXT(x) #x
#define TARE_NUMBER(x) TARE_TEXT(x)

int main(int argc, char** argv) {
#ifdef __clang__
  const char* compiler = "clang " TARE_NUMBER(__clang_major__);
#else
  const char* compiler = "gcc " TARE_NUMBER(__GNUC__);
#endif
  return tare::suite::serve(argc, argv, compiler, TARE_BUILD_FLAGS);
}
