// A command that starts pytest. It gets its options through a variable, so that it may be of any
// form, and so that the user's own options come later and win.
#include "formats/benchmark_rows.hpp"
#include "formats/small_files.hpp"
#include "os/host.hpp"
#include "programs/command_results.hpp"

namespace tare::programs {
namespace {

/// Of one variable, in the kernel.
constexpr std::size_t longest_variable = 120'000;

class PytestBenchmark final : public HarnessProgram {
 public:
  explicit PytestBenchmark(const ShellCommand& command)
      : HarnessProgram({.shell = command}, command.settings) {
    // What --setup-show prints, whatever the verbosity.
    const auto line_with = [](const char* expression) {
      return std::bind_front(&Pattern::matches, Pattern(expression));
    };
    marks = {line_with("TEARDOWN F "), line_with(R"(\(fixtures used: (.*, )?benchmark[,)])")};
    takes_seconds = true;
    discover();
  }

  Printout read(const Output& output) override {
    if (output.report.empty()) return {};
    std::string text = output.report;
    formats::blank_non_finite(text);
    const formats::Json json = formats::parse_json(text, "its JSON");
    std::vector<Case> cases = formats::read_pytest_benchmark({json, "its JSON"}).cases;
    // --deselect takes every test whose name begins so, and these therefore share a part.
    std::set<std::string> parts;
    for (const Case& item : cases) parts.insert(item.info.family);
    for (Case& item : cases) {
      std::string& part = item.info.family;
      for (std::size_t size = 1; size < part.size(); ++size) {
        if (parts.contains(part.substr(0, size))) part.resize(size);
      }
    }
    return {std::move(cases)};
  }

 private:
  /// Without a warm-up, the number of rounds comes from a cold first call. It is then small, and
  /// differs so much between the sides that they seldom run in the same moments.
  os::Invocation command(const Choice& choice, const std::string& report) override {
    const double seconds = std::max(choice.seconds, tuning::harness_case);
    std::string options = fmt::format(
        "PYTEST_ADDOPTS={} --benchmark-only --benchmark-enable --setup-show --benchmark-json={} "
        "--benchmark-max-time={:f} --benchmark-min-time={:f} --benchmark-warmup=on "
        "--benchmark-warmup-iterations=2",
        os::variable("PYTEST_ADDOPTS"), report, seconds, seconds / tuning::pytest_rounds);
    for (const FoundCase& each : found) {
      if (!choice.parts.contains(each.part()) && !each.part().empty() &&
          options.size() < longest_variable)
        options += " --deselect=" + os::shell_word(each.part());
    }
    os::Invocation result = invocation({});
    result.environment.push_back(options);
    return result;
  }
};

}  // namespace

std::shared_ptr<HarnessProgram> open_pytest_benchmark(const ShellCommand& command) {
  static const Pattern starts_pytest(R"-((^|[\s/;&("'])py\.?test(-3)?($|[\s;&)"']))-");
  if (!starts_pytest.matches(command.text) ||
      !command.settings.metric.value_or(Metric()).is_real_time())
    return nullptr;
  auto program = std::make_shared<PytestBenchmark>(command);
  return program->has_cases() ? program : nullptr;
}

}  // namespace tare::programs
