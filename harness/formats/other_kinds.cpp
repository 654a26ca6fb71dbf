#include "formats/other_kinds.hpp"

#include <fmt/format.h>

#include <array>

#include "model/error.hpp"

namespace tare::formats {
namespace {

struct OtherKind {
  std::array<std::string_view, 2> signs;  ///< Both stand near its start.
  const char* name;
  const char* advice =
      R"(convert it to a list of "name", "value" and "unit", or run the program with --cases)";
};

constexpr std::array<OtherKind, 17> unread_kinds = {{
    {{"\"primaryMetric\"", "\"benchmark\""}, "JMH's JSON"},
    {{"\"HostEnvironmentInfo\""}, "BenchmarkDotNet's JSON"},
    {{"\"point_estimate\"", "\"confidence_interval\""}, "Criterion's JSON"},
    {{"\"reason\"", "\"benchmark-complete\""}, "Criterion's JSON"},
    {{"\"commit_hash\"", "\"env_name\""}, "airspeed velocity's JSON"},
    {{"\"warmups\"", "\"runs\""}, "pyperf's JSON"},
    {{"window.BENCHMARK_DATA"},
     "github-action-benchmark's stored history",
     R"(save the "benches" of each run as a file)"},
    {{"\"catch2-version\""}, "Catch2's JSON", "it has no times, so use --reporter xml"},
    {{"benchmark name ", " samples "}, "Catch2's console output", "use --reporter xml"},
    {{"<testsuite"},
     "JUnit's XML",
     "it has no benchmarks; Catch2 writes those with --reporter xml"},
    {{"<doctest "}, "doctest's XML", "it has no benchmarks"},
    {{"\"title\";\"name\";\"unit\""}, "nanobench's CSV", "render templates::json()"},
    {{"command,mean,stddev"}, "hyperfine's CSV", "use --export-json"},
    {{"| Command | Mean ["}, "hyperfine's Markdown", "use --export-json"},
    {{"Name (time in ", "StdDev"}, "pytest-benchmark's table", "use --benchmark-json FILE"},
    {{"Benchmark,Device,"}, "nvbench's CSV", "use --json FILE"},
    {{"goos: ", "ns/op"}, "the output of Go's benchmarks"},
}};

}  // namespace

void refuse_if_known(std::string_view text, const std::string& source) {
  const auto has = [start = text.substr(0, 1 << 16)](std::string_view sign) {
    return start.find(sign) != std::string::npos;
  };
  for (const auto& [signs, name, advice] : unread_kinds) {
    if (has(signs[0]) && has(signs[1]))
      throw InputError(fmt::format("{} is {}, which tare does not read; {}", source, name, advice));
  }
}

}  // namespace tare::formats
