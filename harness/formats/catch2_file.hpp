// The report that a Catch2 3 program writes with `--reporter xml`. Every reader throws InputError,
// which names `source`.
#pragma once

#include "model/run.hpp"

namespace tare::formats {

struct Catch2Case {
  /// TEST/SECTION/BENCHMARK. A test that failed before any benchmark is a case by its own name,
  /// since its benchmarks would otherwise only be missing.
  std::string name;
  std::string test;
  Observation seen;
};

/// Whether the text is XML, or has a Catch2 report after what a program printed first.
bool is_xml(std::string_view text);

/// In the order in which they ran. A test that fails takes all of its benchmarks with it.
std::vector<Catch2Case> parse_catch2_cases(const std::string& text, const std::string& source);

Run parse_catch2_run(const std::string& text, const std::string& source, const Metric& metric);

/// The names in the output of `--list-tests --reporter xml`.
std::vector<std::string> parse_catch2_listing(const std::string& text, const std::string& source);

}  // namespace tare::formats
