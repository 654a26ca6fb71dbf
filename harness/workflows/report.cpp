// `report`: shows a stored result as Markdown, a page and plots. It compares nothing.
#include "formats/result_files.hpp"
#include "judge/history_findings.hpp"
#include "judge/mean_change.hpp"
#include "judge/stored.hpp"
#include "os/files.hpp"
#include "os/host.hpp"
#include "os/scratch.hpp"
#include "report/document.hpp"
#include "report/drawn.hpp"
#include "workflows/plotter.hpp"
#include "workflows/report_folder.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

/// All that the package may draw, the most telling first. No file is named by a user's text.
constexpr std::array<std::pair<const char*, const char*>, 11> known_plots = {{
    {"worst.png", "The families that changed most, against size"},
    {"history.png", "History with its steps"},
    {"changes.png", "Changes against the threshold"},
    {"flame.png", "Where the time goes"},
    {"budgets.png", "Overhead against the budget"},
    {"rank.png", "Overhead against rank"},
    {"access.png", "Wrapped against reinterpreted access"},
    {"throughput.png", "Throughput against size"},
    {"threads.png", "Speed-up against threads"},
    {"bandwidth.png", "Bandwidth against size"},
    {"sizes.png", "Time against size"},
}};

[[noreturn]] void refuse_unjudged(const fs::path& file) {
  throw InputError(file.string() +
                   " has no verdicts; report on the --json of tare run, compare or history");
}

struct Subject {
  report::Document document;
  std::string json;  ///< For the scripts, which so read nothing unchecked.
  std::optional<History> history = {};
};

Subject read_subject(const fs::path& file) {
  const auto described = [&](const auto& subject, Run& judged) {
    if (std::ranges::count(judged.cases, std::optional<Verdict>(), &Case::verdict) != 0)
      refuse_unjudged(file);
    // Files from before the gate was stored get the one that no option made stricter.
    if (!judged.gate) judged.gate = judge::gate(judged);
    if (!judged.mean_change) judged.mean_change = judge::mean_change(judged);
    return Subject{report::document_of(subject), report::drawn_json(subject)};
  };
  if (auto run = formats::read_other_tools_results(file, file, {})) {
    run->cases = judge::compare_stored({}, *run, {});  // Without a base, each case is new.
    run->notes.push_back(note(NoteCode::one_file));
    return described(*run, *run);
  }
  if (auto history = formats::read_history(file)) {
    // Files from before findings were stored have only the steps.
    if (history->findings.empty()) history->findings = judge::findings_of(*history);
    Subject subject = described(*history, history->standing);
    subject.history = std::move(history);
    return subject;
  }
  Run judged = formats::read_run(file);
  return described(judged, judged);
}

/// The scripts are copied beside the page, so that the site needs no other host.
void add_site(const Subject& subject, ReportFiles& files, const Context& context) {
  const std::string chosen = os::variable("TARE_CHART_JS");
  const fs::path own = home_of_plots() / "tare_site";
  fs::path library = chosen.empty() ? own / "chart.min.js" : fs::path(chosen);
  if (chosen.empty() && !fs::exists(library))
    library = "/usr/share/javascript/chart.js/chart.min.js";
  std::vector<std::string> scripts;
  std::vector<std::string> remarks;
  for (const auto& [name, source] : {std::pair{"chart.min.js", library},
                                     {"plot.js", own / "plot.js"},
                                     {"history.js", own / "history.js"}}) {
    if (fs::is_regular_file(source)) {
      files[name] = os::read_file(source);
      scripts.emplace_back(name);
    } else if (remarks.empty()) {
      remarks.push_back(fmt::format(
          "The site has no plots, since {} is missing: {}.", source.lexically_normal().string(),
          source == library
              ? "apt install libjs-chart.js, or set TARE_CHART_JS to the file of Chart.js 3"
              : "install tare whole"));
      context.tell("tare: " + remarks.back());
    }
  }
  // Without this file, GitHub Pages reads report.md as a template, and fails on a name with {{.
  files[".nojekyll"] = "";
  files["index.html"] = report::site_page(subject.history.value(), subject.json, scripts, remarks);
}

std::size_t write_subject(Subject subject, const ReportRequest& request, const Context& context) {
  report::Document& document = subject.document;
  ReportFiles files = {{"chart.min.js", {}}, {"plot.js", {}}, {"history.js", {}}};

  const os::ScratchFolder scratch;
  if (const auto problem = draw_plots(subject.json, scratch.path())) {
    document.context.push_back(*problem);
    context.tell("tare: " + *problem);
  }
  for (const auto& [file, title] : known_plots) {
    std::optional<std::string>& png = files[file];
    if (!fs::exists(scratch.path() / file)) continue;
    png = os::read_file(scratch.path() / file);
    document.plots.push_back({file, title, *png});
  }
  files["report.md"] = report::markdown(document, request.image_base);
  if (subject.history) {
    add_site(subject, files, context);
  } else {
    files["index.html"] = report::html(document);
  }
  replace_report(request.folder, files);
  return document.plots.size();
}

}  // namespace

std::size_t write_report(const ReportRequest& request, const Context& context) {
  return write_subject(read_subject(request.input), request, context);
}

void write_report(const Run& run, const Path& folder, const Context& context) {
  write_subject({report::document_of(run), report::drawn_json(run)}, {{}, folder, ""}, context);
}

}  // namespace tare::workflows
