#include <algorithm>

#include "cli/commands.hpp"
#include "cli/plotter.hpp"
#include "formats/benchmark_file.hpp"
#include "formats/run_file.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "report/document.hpp"
#include "report/terminal.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

/// All that the package may draw, the most telling first. No file is named by a user's text.
constexpr std::array<std::pair<const char*, const char*>, 6> known_plots = {{
    {"history.png", "History with its steps"},
    {"changes.png", "Changes against the threshold"},
    {"budgets.png", "Overhead against the budget"},
    {"rank.png", "Overhead against rank"},
    {"access.png", "Wrapped against reinterpreted access"},
    {"bandwidth.png", "Bandwidth against size"},
}};

[[noreturn]] void refuse_unjudged(const fs::path& file) {
  throw InputError(file.string() +
                   " has no verdicts; report on the --json of tare run, compare or history");
}

/// The document, and the file's contents as tare would write them: Python reads nothing unchecked.
std::pair<report::Document, std::string> read_subject(const fs::path& file) {
  if (results::parse_benchmark_json(results::read_file(file), file.string(), {})) {
    refuse_unjudged(file);
  }
  const auto described = [&](const auto& subject, const std::vector<Case>& cases) {
    if (std::any_of(cases.begin(), cases.end(), [](const Case& item) { return !item.verdict; })) {
      refuse_unjudged(file);
    }
    return std::pair(report::document_of(subject), results::to_json(subject));
  };
  if (const auto series = results::read_history(file)) {
    return described(*series, series->standing.cases);
  }
  const Run judged = results::read_run(file);
  return described(judged, judged.cases);
}

}  // namespace

ExitStatus draw_report(const Options& options, const Console& console) {
  auto [document, json] = read_subject(options.inputs.front());
  const fs::path folder = options.out;

  const measure::ScratchFolder scratch;
  if (const auto problem = draw_plots(json, scratch.path())) {
    document.context.push_back(*problem);
    console.err << "tare: " << report::printable(*problem) << '\n';
  }
  for (const auto& [file, title] : known_plots) {
    if (fs::exists(scratch.path() / file)) {
      document.plots.push_back({file, title, results::read_file(scratch.path() / file)});
      results::write_file(folder / file, document.plots.back().png);
    } else {
      std::error_code ignored;
      fs::remove(folder / file, ignored);  // An earlier report's would pass for this one's.
    }
  }
  results::write_file(folder / "report.md", report::markdown(document, options.image_base));
  results::write_file(folder / "index.html", report::html(document));
  console.out << report::printable("Wrote report.md, index.html and " +
                                   report::counted(document.plots.size(), "plot") + " into " +
                                   folder.string())
              << '\n';
  return passed;
}

}  // namespace tare::cli
