// The commands on one build that change no baseline: `list`, `run` and `baseline show`.
#include "workflows/run.hpp"

#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "workflows/profiling.hpp"
#include "workflows/renaming.hpp"
#include "workflows/rules.hpp"
#include "workflows/storage.hpp"

namespace tare::workflows {

Run measure_against_baselines(Experiment& experiment, const judge::Policy& policy,
                              const RunRequest& request, const Effort& effort,
                              const Context& context) {
  for (const auto& [suite, none] : experiment.suites()) {
    for (const MachineClass& machine : suite.machines) {
      const Baseline* const baseline = closest(policy, suite.program->name, machine);
      if (baseline == nullptr) continue;
      for (auto [name, entry] : baseline->cases) {
        entry.info.machine = machine;
        experiment.expect(entry.info, suite);
        experiment.keep_method_of(entry, suite);
      }
    }
  }
  experiment.require_cases();
  Run result = measure(experiment, policy, request.measuring, effort, context);
  add_run_notes(result, experiment, policy, request);
  suggest_renames(result, request.judging);
  return result;
}

std::vector<Case> list(const ListRequest& request, const Context& context) {
  const judge::Policy policy{.rules = read_rules(request.judging)};
  const Experiment experiment =
      plan(open_side("head", "", request.measuring, context), {}, request.measuring, policy);
  experiment.require_cases();
  for (const Note& each : suggested_references(experiment, request.judging))
    context.tell(each.message);
  Run listing;
  listing.cases = experiment.cases();
  if (request.json) os::write_file(*request.json, formats::to_json(listing));
  return listing.cases;
}

Run run(const RunRequest& request, const Context& context) {
  const std::string label = request.revision.empty() ? "" : "git:" + request.revision;
  judge::Policy policy = read_policy(request.judging, judge::Against::baseline);
  Experiment experiment =
      plan(open_side("head", label, request.measuring, context), {}, request.measuring, policy);
  const Metric metric = request.measuring.sources.settings.metric.value_or(Metric());
  // A baseline is of real times.
  if (metric.is_real_time())
    policy.baselines = read_baselines(request.judging, experiment, policy.renames);
  Run result = measure_against_baselines(experiment, policy, request,
                                         {.tells_of_regressions = true}, context);
  if (!request.no_causes) {
    explain_overheads(experiment, result);
    note_lack_of_base(result);
  }
  result.gate = judge::gate(result, request.strictness);
  store(result, request.json, context, request.results);
  return result;
}

std::vector<Baseline> show_baseline(const ShowRequest& request, const Context& context) {
  const Experiment experiment =
      plan(open_side("head", "", request.measuring, context), {}, request.measuring);
  const Selection& selection = request.measuring.selection;
  const judge::Policy policy{
      .baselines = read_baselines(request.judging, experiment, read_renames(request.judging))};
  std::vector<Baseline> found;
  for (const auto& [suite, none] : experiment.suites()) {
    for (const MachineClass& machine : suite.machines) {
      if (machine.gpu == sampling::no_gpu) continue;
      if (const auto note = baseline_note(policy, suite.program->name, machine))
        context.tell(note->message);
      if (const Baseline* const baseline = closest(policy, suite.program->name, machine)) {
        std::erase_if(found.emplace_back(*baseline).cases,
                      [&](auto& entry) { return !selection.admits(entry.second.info); });
      }
    }
  }
  if (found.empty()) context.tell("Record one with `tare baseline update`.");
  const auto is_empty = [](const Baseline& baseline) { return baseline.cases.empty(); };
  if (std::erase_if(found, is_empty) != 0 && found.empty()) selection.refuse();
  return found;
}

}  // namespace tare::workflows
