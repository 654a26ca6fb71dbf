// The report that a Catch2 2 or 3 program writes with `--reporter xml`. Every reader throws
// InputError, which names `source`.
#pragma once

#include "model/run.hpp"

namespace tare::formats {

/// Whether the text has such a report, perhaps after what a program printed first.
bool has_catch2_report(std::string_view text);

/// The cases are named TEST/SECTION/BENCHMARK, in the order in which they ran, and a case's
/// `family` is its test. A test that fails takes all of its benchmarks with it. One that failed
/// before any is a case by its own name, since its benchmarks would otherwise only be missing.
Run parse_catch2_run(const std::string& text, const std::string& source);

/// The same for the report of a program that ended in its last test, which then has failed.
Run parse_unfinished_catch2_run(const std::string& text, const std::string& source);

/// The names in the output of `--list-tests --reporter xml`.
std::vector<std::string> parse_catch2_listing(const std::string& text, const std::string& source);

}  // namespace tare::formats
