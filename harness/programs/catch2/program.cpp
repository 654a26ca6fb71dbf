#include "programs/catch2/program.hpp"

#include <fstream>
#include <numeric>
#include <span>

#include "programs/catch2/timer.hpp"

namespace tare::programs {
namespace {

/// Those that run by default, and the hidden ones that are tagged as benchmarks.
constexpr const char* default_tests = "~[.],[!benchmark],[benchmark]";

/// From 3.9 the default order is random. The seed may decide the data, and even the names.
const std::vector<std::string> same_every_time = {"--order=decl", "--rng-seed=1"};

/// Such as "--order" for "--order=decl".
std::string option_in(const std::string& word) { return word.substr(0, word.find_first_of("=: ")); }

bool is_catch2(const Executable& file) {
  // Programs of the other frameworks may hold their unit tests too.
  return (file.contains("A Catch2 test executable") || file.contains("libCatch2")) &&
         !file.contains("RunSpecifiedBenchmarks") && !file.contains("benchmark_list_tests");
}

std::string output_of(Executable& file, const std::vector<std::string>& arguments) {
  const os::Finished finished = os::run_command(file.command(arguments, nullptr));
  if (finished.timed_out) throw ProgramError(NoteCode::timeout, finished.failure);
  if (!finished.ok())
    throw ProgramError(NoteCode::error, os::with_last_words(finished.failure, finished.err));
  return finished.out;
}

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

}  // namespace

Catch2Program::Catch2Program(Executable& file, const Settings& settings)
    : options_(settings.arguments) {
  const std::string identity = output_of(file, {"--libidentify"});
  if (identity.find("Catch") == std::string::npos)
    throw ProgramError(NoteCode::error, "ignores --libidentify");
  if (identity.find(" 2.") != std::string::npos)
    throw ProgramError(NoteCode::error, "it has version 2, and tare needs Catch2 3");
  const bool names_tests = !options_.empty() && !options_[0].starts_with('-');
  const std::string wanted = names_tests ? options_[0] : default_tests;
  if (names_tests) options_.erase(options_.begin());

  std::vector<std::string> tests = list_tests(file, wanted);
  for (const std::string& test : tests) specs_[test] = spec_for(file, test);
  // A crash ends the run, and the tests after it get another.
  while (!tests.empty()) {
    const auto process = start(file, {tests.begin(), tests.end()}, 1);
    while (!process->has_ended()) {
      Catch2Process::run_to_next_benchmark({process.get()});
      process->time_benchmark();
    }
    const std::vector<formats::Catch2Case> cases = process->cases();
    found.insert(found.end(), cases.begin(), cases.end());
    const bool ended_early = !cases.empty() && !cases.back().seen.measured() &&
                             cases.back().seen.notes[0].code != NoteCode::error;
    const auto last = ended_early ? std::ranges::find(tests, cases.back().test) : tests.end();
    tests.erase(tests.begin(), last == tests.end() ? last : last + 1);
  }
  for (const formats::Catch2Case& each : found)
    catalog.families.push_back({each.name, 1, false, {}, {{}}});
}

std::vector<std::string> Catch2Program::list_tests(Executable& file,
                                                   const std::string& wanted) const try {
  std::vector<std::string> arguments = {wanted, "--list-tests", "--reporter", "xml"};
  arguments.insert(arguments.end(), same_every_time.begin(), same_every_time.end());
  return formats::parse_catch2_listing(output_of(file, arguments), "its list of tests");
} catch (const InputError& error) {
  throw ProgramError(NoteCode::error, error.what());
}

std::string Catch2Program::spec_for(Executable& file, const std::string& test) const {
  std::string spec = as_test_spec(test);
  if (!has_wildcard(test)) return spec;
  for (const std::string& other : list_tests(file, spec)) {
    const std::string narrower = spec + '~' + as_test_spec(other);
    if (other != test &&
        (!has_wildcard(other) || std::ranges::count(list_tests(file, narrower), test) != 0))
      spec = narrower;
  }
  return spec;
}

std::unique_ptr<Catch2Process> Catch2Program::start(Executable& file,
                                                    const std::set<std::string>& tests,
                                                    int samples) const {
  std::ofstream list(chosen_.path());
  for (const std::string& test : tests) list << specs_.at(test) << '\n';
  list.close();
  std::vector<std::string> arguments = same_every_time;
  arguments.insert(arguments.end(), {"--benchmark-no-analysis", "--benchmark-warmup-time=2",
                                     fmt::format("--benchmark-samples={}", samples)});
  // Catch2 refuses an option that is given twice, so the user's replace the driver's.
  std::erase_if(arguments, [&](const std::string& word) {
    return std::ranges::count(options_, option_in(word), option_in) != 0;
  });
  for (const auto& more :
       {{"--input-file", chosen_.path()}, Catch2Process::report_options(), options_})
    arguments.insert(arguments.end(), more.begin(), more.end());
  os::Invocation invocation = file.command(arguments, nullptr);
  invocation.discard_output = true;
  invocation.cores = os::all_cores();
  return std::make_unique<Catch2Process>(invocation);
}

std::unique_ptr<Measurer> Catch2Program::measurer(Program* base) {
  return std::make_unique<Catch2Timer>(*this, dynamic_cast<Catch2Program*>(base));
}

/// The benchmarks of one test pass together, since its function runs from before the first to after
/// the last.
void Catch2Program::rehearse(const std::vector<std::size_t>& families, const Passed& passed) {
  std::set<std::string> tests;
  for (const std::size_t family : families) {
    if (found[family].seen.measured()) tests.insert(found[family].test);
  }
  if (tests.empty()) return;
  const auto process = start(tests, 1);
  process->run_to_first_test();
  passed({});
  std::vector<std::size_t> of_test;
  for (std::size_t family = 0; family != found.size(); ++family) {
    if (!tests.contains(found[family].test)) continue;
    Catch2Process::run_to_next_benchmark({process.get()});
    if (process->has_ended()) return;
    process->time_benchmark();
    of_test.push_back(family);
    if (family + 1 == found.size() || found[family + 1].test != found[family].test)
      passed(std::exchange(of_test, {}));
  }
}

double Catch2Program::sample(const SampledCase& wanted, Sampler& sampler) {
  // The benchmarks before it in its test get as many samples, which must not take long.
  const formats::Catch2Case& own = found.at(wanted.family);
  std::vector<double> before;
  for (const formats::Catch2Case& each : std::span(found).first(wanted.family)) {
    if (each.test == own.test) before.push_back(seconds_per_sample(each));
  }
  const double pace =
      std::max(seconds_per_sample(own), std::reduce(before.begin(), before.end()) / 10);
  const auto process = start({own.test}, static_cast<int>(wanted.calls_of(pace)));
  for (std::size_t passed = 0; passed <= before.size(); ++passed) {
    Catch2Process::run_to_next_benchmark({process.get()});
    if (process->has_ended())
      throw ProgramError(NoteCode::error, "its test did not come to it again");
    sampler.set_timed(passed == before.size());
    process->time_benchmark();
  }
  sampler.set_timed(false);
  return 0;
}

extern const Framework catch2_framework = {.noun = "a Catch2 program",
                                           .marks = is_catch2,
                                           .runs_whole = true,
                                           .takes_arguments = true,
                                           .flat_names = true,
                                           .open = make_program<Catch2Program>};

}  // namespace tare::programs
