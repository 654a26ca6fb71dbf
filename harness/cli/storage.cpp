#include "cli/storage.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "formats/run_file.hpp"
#include "os/files.hpp"
#include "report/terminal.hpp"

namespace tare::cli {

namespace fs = std::filesystem;

std::vector<results::Baseline> read_baselines(const Options& options,
                                              const std::vector<std::string>& suites) {
  std::vector<results::Baseline> baselines;
  if (!options.baseline) {
    for (const std::string& suite : suites) {
      const auto own = results::read_baselines(options.baselines, suite);
      baselines.insert(baselines.end(), own.begin(), own.end());
    }
    return baselines;
  }
  const bool updating = options.command == Command::baseline_update;
  if (updating && !fs::exists(*options.baseline)) return baselines;
  const Run stored = results::read_run(*options.baseline);
  if (updating && stored.seed) {
    throw InputError(options.baseline->string() +
                     " is a result file, whose samples an update would drop; give it to --from");
  }
  baselines = results::baselines_in(stored, *options.baseline);
  // Two single suites are matched by their cases' names, whatever their files are called.
  const auto same_suite = [&](const auto& other) { return other.suite == baselines[0].suite; };
  if (!updating && suites.size() == 1 &&
      std::all_of(baselines.begin(), baselines.end(), same_suite)) {
    for (results::Baseline& baseline : baselines) baseline.suite = suites.front();
  }
  return baselines;
}

std::vector<judge::Rule> read_rules(const Options& options) {
  const bool required = options.budgets && !options.adopt_budgets;
  if (!required && !fs::exists(options.budgets_file())) return {};
  return judge::read_budgets(options.budgets_file());
}

bool store(const Run& run, const Options& options, const Console& console) {
  std::string stamp = run.date;
  std::erase(stamp, ':');
  std::vector<fs::path> files;
  if (options.command == Command::run || options.command == Command::baseline_update) {
    files.push_back(options.results / fmt::format("{}-{}.json", stamp, getpid()));
  }
  if (options.json) files.push_back(*options.json);
  if (files.empty()) return true;

  const std::string text = results::to_json(run);
  bool stored = true;
  for (const fs::path& file : files) {
    try {
      results::write_file(file, text);
      console.err << "Results: " << report::printable(file.string()) << '\n';
    } catch (const InputError& error) {
      console.err << "tare: " << report::printable(error.what()) << '\n';
      stored = false;
    }
  }
  return stored;
}

}  // namespace tare::cli
