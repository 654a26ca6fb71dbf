// `compare`: two live builds take turns. If a side is a file, compare_apart.cpp takes over.
#include "formats/result_files.hpp"
#include "judge/mean_change.hpp"
#include "workflows/compare_apart.hpp"
#include "workflows/measuring.hpp"
#include "workflows/profiling.hpp"
#include "workflows/renaming.hpp"
#include "workflows/rules.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

Run compare_live(const Side& base, const Side& head, const judge::Policy& policy,
                 const CompareRequest& request, const Context& context) {
  const Measuring& measuring = request.measuring;
  const Selection& selection = measuring.selection;
  Experiment experiment = plan(head, base, measuring, policy);
  if (!selection.filter.text().empty() || !selection.axes.empty()) experiment.require_cases();
  if (request.again) experiment.resume(formats::read_run(*request.again));
  Run result = measure(experiment, policy, measuring, {.tells_of_regressions = true}, context);

  const auto on_gpu = [](const protocol::FamilyEntry& family) { return family.gpu; };
  const auto has_gpu_cases = [&](auto& program) {
    return std::ranges::any_of(program->catalog.families, on_gpu);
  };
  if (request.strictness.require_gpu && std::ranges::none_of(head.programs, has_gpu_cases)) {
    result.notes.push_back({NoteCode::no_gpu_suite, "The head has no GPU cases."});
  }
  if (!request.no_causes) explain_changes(experiment, result, request.explain_gains);
  return result;
}

}  // namespace

Run compare(const CompareRequest& request, const Context& context) {
  const auto [base, head] = open_sides(request, context);
  const bool live = base.files.empty() && head.files.empty();
  const judge::Policy policy =
      read_policy(request.judging, live ? judge::Against::paired : judge::Against::stored, &base);
  Run result = (live ? compare_live : compare_apart)(base, head, policy, request, context);
  if (!live && !request.no_causes) note_lack_of_base(result);
  note_misspelt_suites(policy.rules, result);
  suggest_renames(result, request.judging);
  result.mean_change = judge::mean_change(result);
  result.gate = judge::gate(result, request.strictness);
  store(result, request.json, context);
  return result;
}

}  // namespace tare::workflows
