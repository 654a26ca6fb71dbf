#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <map>

#include "cli/commands.hpp"
#include "formats/benchmark_file.hpp"
#include "judge/history.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

constexpr double history_threshold = 0.03;
constexpr std::size_t most_warnings = 10;

struct HistoryInput {
  fs::path file;
  bool named = false;  ///< By the user, and not just found in a folder.
};

std::vector<fs::path> json_files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->path().extension() == ".json" && !entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  // Where dates tie, this is the order of the runs: 9.json comes before 10.json.
  std::sort(files.begin(), files.end(), [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

/// Each file once, however often it is given.
std::vector<HistoryInput> history_inputs(const Options& options) {
  std::vector<HistoryInput> inputs;
  std::map<fs::path, std::size_t> places;
  const auto real = [](const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)); };
  for (const fs::path& given : options.inputs) {
    const bool named = !fs::is_directory(given);
    for (const fs::path& file : named ? std::vector{given} : json_files_under(given)) {
      if (!named && options.json && real(file) == real(*options.json)) continue;
      const auto [place, is_new] = places.emplace(real(file), inputs.size());
      if (is_new) inputs.push_back({file});
      if (named) inputs[place->second].named = true;
    }
  }
  return inputs;
}

/// Throws InputError for a file that is no point of a history.
Run read_point(const fs::path& file, const results::Metric& metric) {
  Run point = results::read_results(file, metric);
  if (!point.base.empty()) {
    throw InputError(file.string() + " is a comparison, and a history is made of runs");
  }
  if (!point.metric.empty() && point.metric != metric.name) {
    throw InputError(
        fmt::format("{0} holds {1}, which takes --metric {1}", file.string(), point.metric));
  }
  return point;
}

struct Gathered {
  judge::Chronicle chronicle;
  std::size_t readable = 0;
  std::vector<std::string> problems;
  std::vector<std::string> undated;
};

/// One bad file in a folder of a thousand is passed over. One that the user named is an error.
Gathered gather_runs(const Options& options, const results::Metric& metric) {
  Gathered gathered;
  const std::vector<HistoryInput> inputs = history_inputs(options);
  // Nearly all of the time goes into parsing, so a few files are read at once.
  constexpr std::size_t read_ahead = 4;
  std::vector<std::future<Run>> points;
  for (std::size_t k = 0; k != inputs.size(); ++k) {
    if (measure::interrupted()) throw measure::Interrupted();
    while (points.size() < std::min(k + read_ahead, inputs.size())) {
      points.push_back(std::async(read_point, inputs[points.size()].file, metric));
    }
    try {
      const Run point = points[k].get();
      if (point.date.empty() && point.commit_date.empty())
        gathered.undated.push_back(inputs[k].file.string());
      gathered.chronicle.add(inputs[k].file.string(), point);
      ++gathered.readable;
    } catch (const InputError& error) {
      if (inputs[k].named) throw;
      gathered.problems.emplace_back(error.what());
    }
  }
  return gathered;
}

std::pair<ExitStatus, std::string> conclude_history(const Run& standing) {
  const auto any = [&](Verdict verdict) {
    return std::any_of(standing.cases.begin(), standing.cases.end(),
                       [&](const Case& item) { return item.verdict == verdict; });
  };
  if (any(Verdict::regressed)) return {regression, "FAIL"};
  if (any(Verdict::unchanged) || any(Verdict::improved) || any(Verdict::fresh)) {
    return {passed, "PASS"};
  }
  return {unproven, "FAIL (nothing was shown)"};
}

}  // namespace

ExitStatus history(const Options& options, const Console& console) {
  const results::Metric& metric = options.metric;
  const auto [chronicle, readable, problems, undated] = gather_runs(options, metric);
  for (std::size_t k = 0; k != std::min(problems.size(), most_warnings); ++k) {
    console.err << "tare: left out: " << report::printable(problems[k]) << '\n';
  }
  if (!undated.empty()) {
    console.err << report::printable(fmt::format(
                       "tare: {} without a readable date may be out of order, such as {}",
                       report::counted(undated.size(), "run"), undated[0]))
                << '\n';
  }
  if (readable == 0) throw InputError("found no run to read; in folders, only *.json files count");

  results::History found =
      chronicle.judged(options.selection.filter, options.threshold.value_or(history_threshold),
                       metric.higher_is_better);
  if (!problems.empty()) {
    found.standing.notes.push_back(
        {"left-out", fmt::format("Left out: {} without a readable run.",
                                 report::counted(problems.size(), "file"))});
  }
  if (metric.higher_is_better) {
    found.standing.notes.push_back(
        {"higher-is-better",
         fmt::format("Higher {} is better, so a fall counts as a change above 0.", metric.name)});
  }
  if (metric.direction_assumed) {
    found.standing.notes.push_back(
        {"direction-assumed",
         fmt::format("Lower {0} is taken as better; if not, give --metric {0}:higher.",
                     metric.name)});
  }
  if (options.json) results::write_file(*options.json, results::to_json(found));
  const auto [status, headline] = conclude_history(found.standing);
  console.out << report::history_table(found, headline, status == passed,
                                       {console.colour, options.verbose});
  return status;
}

}  // namespace tare::cli
