// `report`: shows a stored result as Markdown, a page and plots. It compares nothing.
#include "formats/benchmark_file.hpp"
#include "formats/catch2_file.hpp"
#include "formats/result_files.hpp"
#include "judge/mean_change.hpp"
#include "judge/stored.hpp"
#include "os/files.hpp"
#include "report/document.hpp"
#include "workflows/plotter.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

/// All that the package may draw, the most telling first. No file is named by a user's text.
constexpr std::array<std::pair<const char*, const char*>, 8> known_plots = {{
    {"history.png", "History with its steps"},
    {"changes.png", "Changes against the threshold"},
    {"budgets.png", "Overhead against the budget"},
    {"rank.png", "Overhead against rank"},
    {"access.png", "Wrapped against reinterpreted access"},
    {"throughput.png", "Throughput against size"},
    {"threads.png", "Speed-up against threads"},
    {"bandwidth.png", "Bandwidth against size"},
}};

[[noreturn]] void refuse_unjudged(const fs::path& file) {
  throw InputError(file.string() +
                   " has no verdicts; report on the --json of tare run, compare or history");
}

/// The document, and the file's contents as tare would write them: Python reads nothing unchecked.
std::pair<report::Document, std::string> read_subject(const fs::path& file) {
  if (std::string text = os::read_file(file);
      formats::is_xml(text) || formats::parse_benchmark_json(std::move(text), file.string(), {}))
    refuse_unjudged(file);
  const auto described = [&](const auto& subject, Run& judged) {
    if (std::ranges::count(judged.cases, std::optional<Verdict>(), &Case::verdict) != 0)
      refuse_unjudged(file);
    // Files from before the gate was stored get the one that no option made stricter.
    if (!judged.gate) judged.gate = judge::gate(judged);
    if (!judged.mean_change) judged.mean_change = judge::mean_change(judged);
    return std::pair(report::document_of(subject), formats::to_json(subject));
  };
  if (auto series = formats::read_history(file)) return described(*series, series->standing);
  Run judged = formats::read_results(file);
  if (!judged.gate && judged.machine && judged.machine->is_from_nvbench()) {
    judged.cases = judge::compare_stored({}, judged, {});  // Without a base, each case is new.
    judged.notes.push_back(note(NoteCode::one_file));
  }
  return described(judged, judged);
}

}  // namespace

std::size_t write_report(const ReportRequest& request, const Context& context) {
  auto [document, json] = read_subject(request.input);
  const fs::path& folder = request.folder;

  const os::ScratchFolder scratch;
  if (const auto problem = draw_plots(json, scratch.path())) {
    document.context.push_back(*problem);
    context.tell("tare: " + *problem);
  }
  for (const auto& [file, title] : known_plots) {
    if (fs::exists(scratch.path() / file)) {
      document.plots.push_back({file, title, os::read_file(scratch.path() / file)});
      os::write_file(folder / file, document.plots.back().png);
    } else {
      std::error_code ignored;
      fs::remove(folder / file, ignored);  // An earlier report's would pass for this one's.
    }
  }
  os::write_file(folder / "report.md", report::markdown(document, request.image_base));
  os::write_file(folder / "index.html", report::html(document));
  return document.plots.size();
}

}  // namespace tare::workflows
