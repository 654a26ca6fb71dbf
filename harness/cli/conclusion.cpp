#include "cli/conclusion.hpp"

#include <algorithm>

#include "cli/storage.hpp"
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace tare::cli {
namespace {

template <class Predicate>
bool any_case(const Run& run, const Predicate& holds) {
  return std::any_of(run.cases.begin(), run.cases.end(), holds);
}

bool has_verdict(const Run& run, Verdict verdict) {
  return any_case(run, [&](const Case& item) { return item.verdict == verdict; });
}

bool has_note(const Run& run, std::string_view code) {
  return std::any_of(run.notes.begin(), run.notes.end(),
                     [&](const Note& note) { return note.code == code; });
}

bool trips(const Run& run, const std::string& fail_on) {
  return has_note(run, fail_on) || any_case(run, [&](const Case& item) {
           return name_of(item.verdict.value()) == fail_on ||
                  (fail_on == "missing" && item.has_note("no-longer-measured")) ||
                  (fail_on == "instructions" && item.has_note("more-instructions"));
         });
}

/// The exit status, and the words that start the summary.
std::pair<ExitStatus, std::string> conclude(const Run& run, const Options& options) {
  if (!run.complete) return {interrupted, "INTERRUPTED"};
  if (has_verdict(run, Verdict::regressed) || has_verdict(run, Verdict::over_budget)) {
    return {regression, "FAIL"};
  }
  for (const std::string& what : options.fail_on) {
    if (trips(run, what)) return {regression, "FAIL (--fail-on " + what + ")"};
  }
  if (has_verdict(run, Verdict::failed)) return {unproven, "FAIL"};
  if (lacks_required_gpu(run, options)) return {unproven, "FAIL (--require-gpu)"};
  if (run.shard && run.cases.empty()) return {passed, "PASS (no family falls to this shard)"};
  // A shard may hold only new families; `merge` judges the whole.
  if (!run.base.empty() && !run.shard &&
      !any_case(run, [](const Case& item) { return item.base; })) {
    return {unproven, "FAIL (no case was measured on both sides)"};
  }
  for (const Verdict good : {Verdict::unchanged, Verdict::improved, Verdict::fresh}) {
    if (has_verdict(run, good)) return {passed, "PASS"};
  }
  return {unproven, "FAIL (nothing was shown)"};
}

}  // namespace

bool lacks_required_gpu(const Run& run, const Options& options) {
  const auto skipped = [](const Case& item) {
    return item.verdict == Verdict::skipped && !item.machine.gpu.empty() &&
           !item.has_note("accepted");
  };
  return options.require_gpu && (has_note(run, "no-gpu-suite") || any_case(run, skipped));
}

ExitStatus status_of(const Run& run, const Options& options) {
  return conclude(run, options).first;
}

ExitStatus publish(const Run& run, const Options& options, const Console& console) {
  const bool stored = store(run, options, console);
  for (const Note& note : run.notes) {
    if (report::is_warning(note))
      console.err << "tare: warning: " << report::printable(note.message) << '\n';
  }
  const auto [status, headline] = conclude(run, options);
  const report::Style style{console.colour, options.verbose};
  console.out << report::verdict_table(run, style) << report::library_table(run)
              << report::summary(run, headline, status == passed, style);
  return stored || status == interrupted ? status : bad_input;
}

}  // namespace tare::cli
