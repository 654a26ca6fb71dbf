// An unmodified nvbench program. Each state of a benchmark is a case.
#include <boost/algorithm/string/split.hpp>

#include "formats/nvbench_file.hpp"
#include "programs/harness.hpp"

namespace tare::programs {
namespace {

/// Whether --axis can name this state again. It takes lists and ranges, and reals are rounded here.
bool can_be_named(const CaseInfo& info) {
  static const Pattern plain(R"(^(-?\d+|[A-Za-z_]\w*)$)");
  return info.name.find('#') == std::string::npos &&
         std::ranges::all_of(info.axes, [](const auto& axis) {
           return axis.first.find_first_of("=[") == std::string::npos &&
                  plain.matches(suite::to_string(axis.second));
         });
}

class NvbenchProgram final : public HarnessProgram {
 public:
  NvbenchProgram(Executable& file, const Settings& settings) : HarnessProgram({&file}, settings) {
    discover();
  }

  /// A part is its options, each on a line.
  Printout read(const Output& output) override {
    if (output.report.empty() && output.failure) return {};
    Run run = formats::read_nvbench(formats::parse_json(output.report, "its JSON"), "its JSON",
                                    settings_.metric.value_or(Metric()));
    std::set<std::string> whole;
    number_namesakes(run.cases);
    for (const Case& item : run.cases) {
      if (!can_be_named(item.info)) whole.insert(item.info.family);
    }
    for (Case& item : run.cases) {
      std::string part = "--benchmark\n" + item.info.family;
      for (const auto& [axis, value] : item.info.axes) {
        if (!whole.contains(item.info.family))
          part += fmt::format("\n--axis\n{}={}", axis, suite::to_string(value));
      }
      item.info.family = user_gave({"-b", "--benchmark"}) ? "" : part;
    }
    return {std::move(run.cases)};
  }

 private:
  bool user_gave(std::initializer_list<std::string> options) const {
    return std::ranges::find_first_of(settings_.arguments, options) != settings_.arguments.end();
  }

  /// Options before the first --benchmark hold for all. Only --timeout bounds every kind of
  /// measurement, whatever the release and the stopping criterion.
  os::Invocation command(const Choice& choice, const std::string& report) override {
    std::vector<std::string> arguments = {"--json", report, "--markdown", "stdout"};
    if (!user_gave({"--timeout", "--min-time", "--min-samples", "--target-samples"}))
      arguments.insert(arguments.end(), {"--timeout", fmt::to_string(tuning::nvbench_measurement)});
    arguments.insert(arguments.end(), settings_.arguments.begin(), settings_.arguments.end());
    for (const std::string& part : choice.parts) {
      std::vector<std::string> words;
      if (!part.empty()) boost::split(words, part, [](char letter) { return letter == '\n'; });
      arguments.insert(arguments.end(), words.begin(), words.end());
    }
    return invocation(arguments);
  }
};

}  // namespace

extern const Framework nvbench_framework = {.noun = "an nvbench program",
                                            .marks =
                                                [](const Executable& file) {
                                                  return file.has_mark("NVBench v") ||
                                                         file.has_mark("libnvbench");
                                                },
                                            .signs = {"NVBench v", "libnvbench"},
                                            .needs_mark = true,
                                            .runs_whole = true,
                                            .has_metrics = true,
                                            .takes_arguments = true,
                                            .flat_names = true,
                                            .open = make_program<NvbenchProgram>};

}  // namespace tare::programs
