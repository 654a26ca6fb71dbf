// What is to be said about a run as a whole.
#include "os/command.hpp"
#include "workflows/rules.hpp"
#include "workflows/run.hpp"

namespace tare::workflows {
namespace {

using os::shell_word;

/// The `baseline update` that matches this run, with these options of its own.
std::string recording_command(const RunRequest& request, const std::string& options) {
  const Judging& judging = request.judging;
  const programs::Sources& sources = request.measuring.sources;
  std::string command = shell_word(request.driver) + " baseline update";
  for (const std::string& suite : sources.suites) command += " " + shell_word(suite);
  if (judging.baseline) command += " --baseline " + shell_word(*judging.baseline);
  if (judging.baselines != Judging().baselines)
    command += " --baselines " + shell_word(judging.baselines);
  command += options + (sources.settings.arguments.empty() ? "" : " --");
  for (const std::string& argument : sources.settings.arguments)
    command += " " + shell_word(argument);
  return command;
}

}  // namespace

void add_run_notes(Run& run, const Experiment& experiment, const judge::Policy& policy,
                   const RunRequest& request) {
  const auto add = [&](NoteCode code, const auto&... values) {
    add_once(run.notes, note(code, values...));
  };
  bool unrecorded = false;
  for (const Case& item : run.cases) {
    const auto remark = baseline_note(policy, item.info.suite, item.info.machine);
    if (!remark || !item.head.measured()) continue;
    add_once(run.notes, *remark);
    unrecorded = true;
  }
  const bool above = run.count(NoteCode::above_tight_budget) != 0;
  if (above) add(NoteCode::unmeasured_class);
  // An update takes its suites from the checkout, and not from a revision.
  if (above && request.revision.empty()) {
    const std::string budgets =
        request.judging.budgets ? " --budgets " + shell_word(*request.judging.budgets) : "";
    add(NoteCode::how_to_adopt,
        recording_command(request,
                          budgets + " --adopt-budgets --reason 'measured on this machine'"));
  } else if (unrecorded && request.revision.empty()) {
    add(NoteCode::how_to_record,
        recording_command(request, " --reason 'first baseline on this machine'"));
  }

  const std::string file = request.judging.budgets_file();
  if (!std::filesystem::exists(file)) add(NoteCode::no_budgets, file);
  std::ranges::copy(suggested_references(experiment, request.judging),
                    std::back_inserter(run.notes));
  note_misspelt_suites(policy.rules, run);
  // A mistyped pattern would otherwise gate nothing, in silence.
  for (const auto& [suite, none] : experiment.suites()) {
    for (std::size_t k = 0; k != policy.rules.size(); ++k) {
      const Scope& scope = policy.rules[k].scope;
      const auto matches = [&](const std::string& name) { return scope.pattern.matches(name); };
      if (scope.suite != suite.program->name || std::ranges::any_of(suite.names, matches)) continue;
      add(NoteCode::idle_rule,
          fmt::format("{}: rules[{}] matches no case of {}.", file, k, suite.program->name));
    }
  }
}

}  // namespace tare::workflows
