#include <algorithm>

#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/storage.hpp"
#include "report/text.hpp"
#include "results/files.hpp"
#include "results/run_file.hpp"

namespace tare::cli {
namespace {

bool has_verdict(const Run& run, Verdict verdict) {
  return std::any_of(run.cases.begin(), run.cases.end(),
                     [&](const Case& item) { return item.verdict == verdict; });
}

bool has_note(const Run& run, std::string_view code) {
  return std::any_of(run.notes.begin(), run.notes.end(),
                     [&](const Note& note) { return note.code == code; });
}

/// The exit status, and the words that start the summary.
std::pair<ExitStatus, std::string> conclude(const Run& run, const Options& options) {
  if (!run.complete) return {interrupted, "INTERRUPTED"};
  if (has_verdict(run, Verdict::regressed) || has_verdict(run, Verdict::over_budget)) {
    return {regression, "FAIL"};
  }
  for (const std::string& what : options.fail_on) {
    const auto named = [&](const Case& item) { return name_of(item.verdict.value()) == what; };
    if (has_note(run, what) || std::any_of(run.cases.begin(), run.cases.end(), named)) {
      return {regression, "FAIL (--fail-on " + what + ")"};
    }
  }
  if (has_verdict(run, Verdict::failed)) return {unproven, "FAIL"};
  if (lacks_required_gpu(run, options)) return {unproven, "FAIL (--require-gpu)"};
  for (const Verdict good : {Verdict::unchanged, Verdict::improved, Verdict::fresh}) {
    if (has_verdict(run, good)) return {passed, "PASS"};
  }
  return {unproven, "FAIL (nothing was shown)"};
}

}  // namespace

bool lacks_required_gpu(const Run& run, const Options& options) {
  const auto skipped = [](const Case& item) {
    return item.verdict == Verdict::skipped && !item.machine.gpu.empty();
  };
  return options.require_gpu && (has_note(run, "no-gpu-suite") ||
                                 std::any_of(run.cases.begin(), run.cases.end(), skipped));
}

ExitStatus list(const Options& options, const Console& console) {
  const Campaign campaign(options, console);
  Run listing;
  listing.cases = campaign.cases();
  if (listing.cases.empty()) refuse_empty_selection(options);
  if (options.json) results::write_file(*options.json, results::to_json(listing));
  console.out << report::case_list(listing.cases);
  return passed;
}

ExitStatus run(const Options& options, const Console& console) {
  Campaign campaign(options, console);
  measure::Schedule schedule;
  schedule.total_seconds = options.max_time;
  if (!options.max_time) schedule.suite_seconds = options.selection.nightly ? 1200 : 55;
  const Run run = campaign.run(campaign.read_policy(), schedule, 1);

  const bool stored = store(run, options, console);
  const auto [status, headline] = conclude(run, options);
  const report::Style style{console.colour, options.verbose};
  console.out << report::verdict_table(run, style)
              << report::summary(run, headline, status == passed, style);
  return stored || status == interrupted ? status : bad_input;
}

}  // namespace tare::cli
