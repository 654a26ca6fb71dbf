#include "cli/commands.hpp"

#include "report/words.hpp"
#include "revisions/cache.hpp"

namespace tare::cli {
namespace {

using namespace workflows;

Gate print(const std::string& text, const Gate& gate = {}) {
  write_out(text);
  return gate;
}

std::string line(const std::string& text) { return report::printable(text) + '\n'; }

Gate print_verdicts(const Run& result, const Console& console) {
  for (const Note& each : result.notes) {
    if (each.is(warning)) tell("tare: warning: " + each.message);
  }
  return print(report::verdict_table(result, console.style), result.gate.value());
}

std::string changes_to(const Path& file, const std::vector<Edit>& edits, const Console& console) {
  return report::edit_table(edits, console.style) +
         line("Changed " + counted(edits.size(), "case") + " in " + file.string());
}

Gate command(const ListRequest& request, const Console& console) {
  return print(report::case_list(list(request, console.context)));
}

Gate command(const RunRequest& request, const Console& console) {
  return print_verdicts(run(request, console.context), console);
}

Gate command(const CompareRequest& request, const Console& console) {
  return print_verdicts(compare(request, console.context), console);
}

Gate command(const MergeRequest& request, const Console& console) {
  return print_verdicts(merge(request, console.context), console);
}

Gate command(const UpdateRequest& request, const Console& console) {
  const auto [gate, edits, budgets_added] = update_baseline(request, console.context);
  if (gate.status == Status::interrupted) tell("Interrupted; no baseline was changed.");
  if (gate.status == Status::unproven) {
    tell("tare: no baseline was changed, because");
    for (const Note& reason : gate.reasons) tell("  " + reason.message);
  }
  if (!gate.passed()) return gate;
  for (const auto& [file, list] : edits) print(changes_to(file, list, console));
  if (edits.empty()) print("The baseline already holds these figures.\n");
  if (!request.adopt_budgets) return gate;
  return print(line("Added " + counted(budgets_added, "budget") + " to " +
                    request.run.judging.budgets_file().string()));
}

Gate command(const ShowRequest& request, const Console& console) {
  std::string text;
  for (const Baseline& baseline : show_baseline(request, console.context)) {
    text += (text.empty() ? "" : "\n") + report::baseline_table(baseline, console.style);
  }
  return print(text);
}

Gate command(const RetireRequest& request, const Console& console) {
  const std::vector<Edit> edits = retire(request);
  return print(edits.empty() ? "No entry is outdated.\n"
                             : changes_to(request.baseline, edits, console));
}

Gate command(const ExplainRequest& request, const Console& console) {
  const Explanation result = explain(request, console.context);
  return print(report::explanation(result, console.style), result.run.gate.value());
}

Gate command(const BisectRequest& request, const Console& console) {
  const Bisection result = bisect(request, commits_between(request), console.context);
  return print(report::bisection_text(result, console.style), result.gate);
}

Gate command(const CalibrateRequest& request, const Console& console) {
  const Calibration result = calibrate(request, console.context);
  if (result.gate.status == Status::interrupted) return result.gate;
  for (const Note& reason : result.gate.reasons) tell("tare: " + reason.message);
  return print(result.trials == 0 ? "" : report::calibration_table(result, console.style),
               result.gate);
}

Gate command(const HistoryRequest& request, const Console& console) {
  const History result = history(request, console.context);
  return print(report::history_table(result, console.style), result.standing.gate.value());
}

Gate command(const ReportRequest& request, const Console& console) {
  const std::size_t plots = write_report(request, console.context);
  return print(line("Wrote report.md, index.html and " + counted(plots, "plot") + " into " +
                    request.folder.string()));
}

Gate command(const ExportRequest& request, const Console& console) {
  export_results(request, write_out, console.context);
  return {};
}

Gate command(const CacheRequest& request, const Console&) {
  const revisions::Cache cache(request.folder, request.limit);
  if (request.clear) cache.shrink_to(0);
  return print(report::cache_listing(cache.folder(), cache.builds(), request.limit));
}

/// A command may replace the result that it goes on from, and none of its other inputs.
template <class Kind>
void reserve_output(const Kind& request) {
  const auto reserve = [](const std::optional<Path>& file, const char* option) {
    if (file) os::reserve_for_output(*file, option);
  };
  std::error_code absent;
  if constexpr (requires { request.again; }) {
    if (std::filesystem::equivalent(request.again.value_or(""), request.json.value_or(""), absent))
      return;
  }
  if constexpr (requires { request.json; }) reserve(request.json, "--json");
  if constexpr (requires { request.out; }) reserve(request.out, "--out");
  if constexpr (requires { request.run; }) reserve_output(request.run);
}

}  // namespace

Gate execute(const Request& request, const Console& console) {
  return std::visit(
      [&](const auto& each) {
        reserve_output(each);
        return command(each, console);
      },
      request);
}

}  // namespace tare::cli
