// An unmodified program that uses nanobench. That has no options, so the program gets only the
// user's, and its tables are read.
#include "formats/nanobench_file.hpp"
#include "formats/printed_lines.hpp"
#include "programs/harness.hpp"

namespace tare::programs {
namespace {

class NanobenchProgram final : public HarnessProgram {
 public:
  NanobenchProgram(Executable& file, const Settings& settings) : HarnessProgram({&file}, settings) {
    marks = {.ends = formats::is_nanobench_row, .include_errors = true};
    discover();
  }

  Printout read(const Output& output) override {
    formats::NamedObservations cases = formats::parse_nanobench_tables(output.out);
    if (cases.empty() && !output.failure) {
      throw InputError(os::with_last_words(
          "it uses nanobench and printed no table. Give the arguments that start its benchmarks "
          "after --, or read its own output with --cases",
          output.out));
    }
    return without_parts(formats::run_of(std::move(cases), {}, {}).cases);
  }
};

}  // namespace

extern const Framework nanobench_framework = {
    .noun = "a nanobench program",
    .marks = [](const Executable& file) { return file.has_mark("NANOBENCH_ENDLESS"); },
    .signs = {"NANOBENCH_ENDLESS"},
    .needs_mark = true,
    .runs_whole = true,
    .takes_arguments = true,
    .flat_names = true,
    .open = make_program<NanobenchProgram>};

}  // namespace tare::programs
