// `compare`: two live builds take turns, and if a side is a file, the two are judged as stored.
#include <future>

#include "formats/benchmark_file.hpp"
#include "formats/result_files.hpp"
#include "judge/stored.hpp"
#include "workflows/measuring.hpp"
#include "workflows/profiling.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

constexpr double seconds_for_causes = 9.5;

Run compare_live(const Side& base, const Side& head, const judge::Policy& policy,
                 const CompareRequest& request, const Context& context) {
  const Measuring& measuring = request.measuring;
  const Selection& selection = measuring.selection;
  Experiment experiment = plan(head, base, measuring);
  if (!selection.filter.text().empty() || !selection.axes.empty()) experiment.require_cases();
  if (request.again) experiment.resume(formats::read_run(*request.again));
  const bool patient = measuring.max_time || request.again || selection.nightly;
  Run result = measure(experiment, policy, measuring,
                       {.suite_seconds = 85, .case_seconds = 0.55, .gives_up = !patient}, context);

  const auto on_gpu = [](const protocol::FamilyEntry& family) { return family.gpu; };
  const auto has_gpu_cases = [&](auto& program) {
    return std::ranges::any_of(program->catalog.families, on_gpu);
  };
  if (request.strictness.require_gpu && std::ranges::none_of(head.programs, has_gpu_cases)) {
    result.notes.push_back({NoteCode::no_gpu_suite, "The head has no GPU cases."});
  }
  if (!request.no_causes)
    add_causes(experiment, worst_regressions(result), result, seconds_for_causes);
  return result;
}

Run read_side(const Side& side, const Measuring& measuring) {
  Run result = side.blamed([&] {
    Run stored = formats::read_results(side.file.value(), measuring.sources.settings.metric);
    if (!stored.complete) throw InputError("the run was interrupted, so it is incomplete");
    return stored;
  });
  std::erase_if(result.cases,
                [&](const Case& item) { return !measuring.selection.admits(item.info); });
  result.notes.clear();
  return result;
}

/// A live side has no verdict of its own to stop at, so it gets as many launches as a baseline.
Run measure_side(const Side& side, const Measuring& measuring, const Context& context) {
  if (const auto& metric = measuring.sources.settings.metric; metric && !metric->is_time()) {
    throw InputError("--metric " + metric->name + " needs a result file on both sides");
  }
  return side.blamed([&] {
    const Experiment experiment(side, {}, measuring.selection);
    experiment.require_cases();
    return measure(experiment, {}, measuring,
                   {.suite_seconds = 75, .case_seconds = 0.55, .least_launches = 20}, context);
  });
}

Notes differences(const Run& base, const Run& head) {
  Notes notes;
  const auto differ = [&](const char* what, const std::string& before, const std::string& now) {
    if (before != now && !before.empty() && !now.empty())
      notes.push_back(note(NoteCode::other_machine, what, before, now));
  };
  // Google Benchmark's files describe a machine in other terms than tare's.
  const auto is_foreign = [](const Run& result) {
    return !result.cases.empty() && result.cases[0].info.suite == formats::benchmark_suite;
  };
  if (!base.machine || !head.machine || is_foreign(base) != is_foreign(head)) return notes;
  differ("machine", base.machine->cpu, head.machine->cpu);
  differ("host", base.host, head.host);
  differ("GPU", base.machine->gpu, head.machine->gpu);
  differ("compiler", base.machine->compiler, head.machine->compiler);
  differ("build type", base.machine->flags, head.machine->flags);
  return notes;
}

/// The files are read first, since they may be refused, and both at once.
std::pair<Run, Run> results_of(const Side& base, const Side& head, const Measuring& measuring,
                               const Context& context) {
  auto later = std::async(std::launch::async,
                          [&] { return head.file ? read_side(head, measuring) : Run(); });
  Run before = base.file ? read_side(base, measuring) : Run();
  Run now = later.get();
  if (!base.file) before = measure_side(base, measuring, context);
  if (!head.file) now = measure_side(head, measuring, context);
  if (before.metric.name != now.metric.name) {
    throw InputError(fmt::format("the base holds {} and the head {}; choose one with --metric",
                                 before.metric.name, now.metric.name));
  }
  if (now.metric.direction_assumed) now.metric = before.metric;
  return {std::move(before), std::move(now)};
}

Run compare_apart(const Side& base, const Side& head, const judge::Policy& policy,
                  const CompareRequest& request, const Context& context) {
  const Selection& selection = request.measuring.selection;
  if (request.again || selection.shard.count > 1)
    throw InputError("--again and --shard need two live builds");
  const double started = os::now();
  auto [before, now] = results_of(base, head, request.measuring, context);
  if (before.cases.empty() && now.cases.empty() && !selection.filter.text().empty())
    selection.refuse();

  Run result = sampling::new_run(request.measuring.seed);
  result.base = base.label;
  result.head = head.label;
  result.base_commit = before.commit;
  result.commit = now.commit;
  result.commit_date = now.commit_date;
  result.machine = now.machine;
  result.metric = now.metric;
  result.complete = before.complete && now.complete;
  result.notes = differences(before, now);
  if (now.metric.direction_assumed)
    result.notes.push_back(note(NoteCode::direction_assumed, now.metric.name));
  std::ranges::copy(now.notes, std::back_inserter(result.notes));
  result.notes.push_back(note(NoteCode::unpaired));
  result.cases = judge::compare_stored(std::move(before), std::move(now), policy);
  result.seconds = rounded(os::now() - started, 4);
  return result;
}

}  // namespace

Run compare(const CompareRequest& request, const Context& context) {
  const auto [base, head] = open_sides(request.base, request.head, request.measuring, context);
  const bool live = !base.file && !head.file;
  const judge::Policy policy =
      read_policy(request.judging, live ? judge::Against::paired : judge::Against::stored, &base);
  Run result = (live ? compare_live : compare_apart)(base, head, policy, request, context);
  note_misspelt_suites(policy.rules, result);
  result.gate = judge::gate(result, request.strictness);
  store(result, request.json, context);
  return result;
}

}  // namespace tare::workflows
