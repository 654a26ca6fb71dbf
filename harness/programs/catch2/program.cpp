// An unmodified Catch2 2 or 3 executable. Each BENCHMARK is a case, and its test is its part.
#include <fstream>
#include <sstream>

#include "formats/catch2_file.hpp"
#include "programs/harness.hpp"

namespace tare::programs {
namespace {

/// Those that run by default, and the hidden ones that are tagged as benchmarks.
constexpr const char* default_tests = "~[.],[!benchmark],[benchmark]";

/// From 3.9 the default order is random. The seed may decide the data, and even the names.
const std::vector<std::string> same_every_time = {"--order=decl", "--rng-seed=1"};

/// Such as "--order" for "--order=decl".
std::string option_in(const std::string& word) { return word.substr(0, word.find_first_of("=: ")); }

/// Catch2 takes a star at either end for a wildcard, and that cannot be escaped.
bool has_wildcard(const std::string& name) { return name.starts_with('*') || name.ends_with('*'); }

std::string as_test_spec(const std::string& name) {
  std::string spec = "\"";
  for (const char letter : name) {
    if (std::string_view(R"(\",[]~)").find(letter) != std::string_view::npos) spec += '\\';
    spec += letter;
  }
  return spec + '"';
}

/// Names have their `<` and `"` escaped, so these marks cannot come from one.
Marks::Test holds(const char* mark) {
  return [mark](const std::string& line) { return line.find(mark) != std::string::npos; };
}

class Catch2Program final : public HarnessProgram {
 public:
  /// Catch2 cannot list its benchmarks, so this runs the tests once.
  Catch2Program(Executable& file, const Settings& settings)
      : HarnessProgram({&file}, settings), options_(settings.arguments) {
    marks = {holds("</BenchmarkResults"), holds("\" estimatedDuration=\""), true};
    takes_seconds = true;
    const std::string identity = output_of({"--libidentify"}).out;
    if (identity.find("Catch") == std::string::npos)
      throw ProgramError(NoteCode::error, "ignores --libidentify");
    is_version_2_ = identity.find(" 2.") != std::string::npos;
    const bool names_tests = !options_.empty() && !options_[0].starts_with('-');
    std::vector<std::string> tests = list_tests(names_tests ? options_[0] : default_tests);
    if (names_tests) options_.erase(options_.begin());
    // Version 2 has benchmarks only if it was compiled with them.
    if (is_version_2_ && output_of({"--help"}).out.find("--benchmark-samples") == std::string::npos)
      return;

    for (const std::string& test : tests) specs_[test] = spec_for(test);
    // A crash ends the run, and the tests after it get another.
    while (!tests.empty()) {
      const std::vector<Case> cases = discover({{tests.begin(), tests.end()}, 0}).cases;
      if (cut_short) throw ProgramError(cut_short->code, cut_short->message);
      const bool ended_early = !cases.empty() && !cases.back().head.measured() &&
                               cases.back().head.notes[0].code != NoteCode::error;
      const auto last =
          ended_early ? std::ranges::find(tests, cases.back().info.family) : tests.end();
      tests.erase(tests.begin(), last == tests.end() ? last : last + 1);
    }
  }

  Printout read(const Output& output) override {
    // After a fatal signal, some versions close the report and others do not.
    const bool is_whole = output.has_exited && output.report.find("</Catch") != std::string::npos;
    Run run = (is_whole ? formats::parse_catch2_run : formats::parse_unfinished_catch2_run)(
        output.report, "its report");
    if (!is_whole && !run.cases.empty())
      run.cases.back().head.notes = {
          output.failure.value_or(Note{NoteCode::crash, "exited with status 0"})};
    // Catch2 takes the clock's cost off, which can leave nothing of an empty benchmark.
    for (Case& item : run.cases) {
      if (item.head.measured() && !item.head.time) item.head = {.time = Estimate{0.01, 0.01, 0.01}};
    }
    return {.cases = run.cases, .explains_failure = is_whole || !run.cases.empty()};
  }

 private:
  /// Version 2 exits with the number of the tests that it has listed.
  os::Finished output_of(const std::vector<std::string>& arguments) {
    os::Finished finished = os::run_command(invocation(arguments));
    if (finished.timed_out) throw ProgramError(NoteCode::timeout, finished.failure);
    if (!finished.ok() && !(is_version_2_ && finished.has_exited() && finished.err.empty()))
      throw ProgramError(NoteCode::error, os::with_last_words(finished.failure, finished.err));
    return finished;
  }

  std::vector<std::string> list_tests(const std::string& wanted) try {
    std::vector<std::string> arguments = {
        wanted, is_version_2_ ? "--list-test-names-only" : "--list-tests", "--reporter", "xml"};
    arguments.insert(arguments.end(), same_every_time.begin(), same_every_time.end());
    const std::string listing = output_of(arguments).out;
    if (!is_version_2_) return formats::parse_catch2_listing(listing, "its list of tests");
    std::vector<std::string> names;
    std::istringstream lines(listing);
    for (std::string line; std::getline(lines, line);)
      names.push_back(line.starts_with("\"#") ? line.substr(1, line.size() - 2) : line);
    return names;
  } catch (const InputError& error) {
    throw ProgramError(NoteCode::error, error.what());
  }

  /// The specification that selects just this test.
  std::string spec_for(const std::string& test) {
    std::string spec = as_test_spec(test);
    if (!has_wildcard(test)) return spec;
    for (const std::string& other : list_tests(spec)) {
      const std::string narrower = spec + '~' + as_test_spec(other);
      if (other != test &&
          (!has_wildcard(other) || std::ranges::count(list_tests(narrower), test) != 0))
        spec = narrower;
    }
    return spec;
  }

  /// All benchmarks of a run get the same number. A sample lasts a thousand ticks of the clock or
  /// one call, and may have a set-up, which shows only in the first run's span.
  int samples_for(const Choice& choice) const override {
    if (choice.seconds == 0) return tuning::first_catch2_samples;
    double cases = 0;
    double seconds = 0;
    for (const FoundCase& each : found) {
      if (!choice.parts.contains(each.part()) || !each.item.head.time) continue;
      cases += 1;
      seconds += std::max({30e-6, each.item.head.time->value * 1e-9,
                           (each.seconds - tuning::catch2_warm_up) / tuning::first_catch2_samples});
    }
    const double usual =
        std::max<double>(tuning::few_catch2_samples, cases * choice.seconds / seconds);
    return static_cast<int>(std::max(
        1.0, std::min(usual, std::max(cases * choice.seconds, tuning::slow_launch) / seconds)));
  }

  os::Invocation command(const Choice& choice, const std::string& report) override {
    auto list = std::make_shared<os::Descriptor>(os::memory_file());
    std::ofstream names(list->path());
    for (const std::string& test : choice.parts) names << specs_.at(test) << '\n';
    std::vector<std::string> arguments = same_every_time;
    arguments.insert(arguments.end(), {"--benchmark-no-analysis", "--benchmark-warmup-time=1",
                                       fmt::format("--benchmark-samples={}",
                                                   choice.samples.value_or(samples_for(choice)))});
    // Catch2 refuses an option that is given twice, so the user's replace the driver's.
    std::erase_if(arguments, [&](const std::string& word) {
      return std::ranges::count(options_, option_in(word), option_in) != 0;
    });
    arguments.insert(arguments.end(),
                     {"--input-file", list->path(), "--reporter", "xml", "--out", report});
    arguments.insert(arguments.end(), options_.begin(), options_.end());
    os::Invocation result = invocation(arguments);
    result.discard_output = true;
    result.needs = list;
    return result;
  }

  bool is_version_2_ = false;
  std::map<std::string, std::string> specs_;  ///< By the name of each selected test.
  std::vector<std::string> options_;          ///< The user's.
};

}  // namespace

extern const Framework catch2_framework = {
    .noun = "a Catch2 program",
    .marks =
        [](const Executable& file) {
          return file.has_mark("A Catch2 test executable") || file.has_mark("libCatch2");
        },
    // The type of a BENCHMARK's body, which unit tests alone lack.
    .signs = {"BenchmarkFunction5modelIZ"},
    .runs_whole = true,
    .takes_arguments = true,
    .flat_names = true,
    .open = make_program<Catch2Program>};

}  // namespace tare::programs
