// `baseline update`: measures or reads a run, and writes its cases into the baselines.
#include "formats/baselines.hpp"
#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "workflows/adoption.hpp"
#include "workflows/rules.hpp"
#include "workflows/run.hpp"
#include "workflows/storage.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

/// A baseline's uncertainty enters every later comparison, so it gets more than a run's eight.
constexpr std::size_t baseline_launches = 20;
static_assert(baseline_launches <= tuning::patient_launches);

/// Those that an update of these cases would write to.
std::vector<Baseline> present_baselines(const Judging& judging, const std::vector<Case>& cases,
                                        const Renames& renames) {
  if (!judging.baseline) {
    std::set<std::string> suites;
    for (const Case& item : cases) suites.insert(item.info.suite);
    return baselines_of(suites, judging, renames);
  }
  if (!fs::exists(*judging.baseline)) return {};
  const Run stored = formats::read_run(*judging.baseline);
  if (stored.seed) {
    throw InputError(judging.baseline->string() +
                     " is a result file, whose samples an update would drop; give it to --from");
  }
  return formats::baselines_in(stored, *judging.baseline, renames);
}

/// An entry that a case was judged against under another suffix takes that case's name.
std::vector<Baseline> baselines_to_update(const Judging& judging, const std::vector<Case>& cases,
                                          const Renames& renames) {
  std::vector<Baseline> baselines = present_baselines(judging, cases, renames);
  std::vector<Case> compared = cases;
  std::erase_if(compared, [](const Case& item) { return !item.assessment.change; });
  follow_suffixes(baselines, flat_names_of(compared));
  return baselines;
}

void require_reason(const UpdateRequest& request, std::vector<Baseline>& baselines,
                    const std::vector<Case>& cases) {
  for (const Case& item : cases) {
    const Baseline* const own = formats::own_baseline(baselines, item.info);
    if (request.reason.empty() && own != nullptr && own->cases.contains(item.info.name)) {
      throw InputError(fmt::format("this would replace entries of {}; say why with --reason TEXT",
                                   own->file.string()));
    }
  }
}

Run measure_for_update(const UpdateRequest& request, judge::Policy policy, const Context& context) {
  const Measuring& measuring = request.run.measuring;
  const Judging& judging = request.run.judging;
  Experiment experiment = plan(open_side("head", "", measuring, context), {}, measuring, policy);
  policy.baselines = judging.baseline ? present_baselines(judging, {}, policy.renames)
                                      : read_baselines(judging, experiment, policy.renames);
  require_reason(request, policy.baselines, experiment.cases());
  return measure_against_baselines(experiment, policy, request.run,
                                   {.has_time_limit = false, .least_launches = baseline_launches},
                                   context);
}

Run read_for_update(const Path& file, const Measuring& measuring) {
  Run result = formats::read_run(file);
  if (!result.complete) throw InputError(file.string() + " is from an interrupted run");
  formats::baselines_in(result, file);  // Refuses entries that lack their figures.
  std::set<Path> suites;
  for (const Path suite : measuring.sources.suites) suites.insert(suite.filename());
  std::erase_if(result.cases, [&](const Case& item) {
    return !measuring.selection.admits(item.info) ||
           (!suites.empty() && !suites.contains(item.info.suite));
  });
  if (result.cases.empty()) measuring.selection.refuse();
  return result;
}

/// Keeps the sound cases that their machine class has no entry for, in their present version.
void keep_new_cases(Run& result, std::vector<Baseline> baselines) {
  // A class's first baseline would replace the borrowed one, and so end that one's alarm.
  std::set<std::pair<std::string, MachineClass>> alarmed;
  for (const Case& item : result.cases) {
    const bool alarm = item.verdict() == Verdict::regressed || item.verdict() == Verdict::missing;
    if (alarm) alarmed.emplace(item.info.suite, item.info.machine);
  }
  std::erase_if(result.cases, [&](const Case& item) {
    if (!item.head.measured() || item.verdict() == Verdict::regressed ||
        item.has_note(NoteCode::few_samples))
      return true;
    const Baseline* const own = formats::own_baseline(baselines, item.info);
    if (own == nullptr) return alarmed.contains({item.info.suite, item.info.machine});
    return own->cases.contains(item.info.name) &&
           own->cases.at(item.info.name).info.version == item.info.version;
  });
}

/// The entry takes in the acceptances that cover it, which from then on are spent.
Case new_entry(const Case& item, const std::string& reason,
               const std::vector<Acceptance>& accepted) {
  Case entry = formats::baseline_entry(item);
  entry.reason = reason;
  for (const Acceptance& each : accepted) {
    if (each.scope.covers(item.info)) entry.spent.push_back(each.id);
  }
  return entry;
}

void record(const Run& result, const UpdateRequest& request, const judge::Policy& policy,
            Update& update) {
  // Read again, and under a lock, in case another update runs beside this one.
  const Judging& judging = request.run.judging;
  const Path folder =
      judging.baseline ? fs::absolute(*judging.baseline).parent_path() : judging.baselines;
  std::error_code told_by_the_write;
  fs::create_directories(folder, told_by_the_write);
  const os::Descriptor updating = os::lock(folder);
  std::vector<Baseline> baselines = baselines_to_update(judging, result.cases, policy.renames);
  require_reason(request, baselines, result.cases);
  Adoption adopted;
  if (request.adopt_budgets)
    adopted = adopt_budgets(judging.budgets_file(), result.cases, request.reason);

  for (const Case& item : result.cases) {
    if (!item.head.measured() && item.head.outcome != Outcome::missing) continue;
    const CaseInfo& info = item.info;
    Baseline* own = formats::own_baseline(baselines, info);
    if (own == nullptr) {
      const Path file = judging.baseline.value_or(
          formats::baseline_path(judging.baselines, info.suite, info.machine));
      own = &baselines.emplace_back(Baseline{file, info.suite, info.machine});
    }
    Edit edit;
    if (auto old = own->cases.extract(info.name)) edit.before = old.mapped();
    if (item.head.measured()) {
      // A kernel's figures are exact, so its line changes only when they do.
      const bool same = info.kernel && edit.before && edit.before->head.counts == item.head.counts;
      edit.after = own->cases[info.name] =
          same ? *edit.before : new_entry(item, request.reason, policy.accepted);
    }
    if (edit.before != edit.after) update.edits[own->file].push_back(edit);
  }
  for (const auto& [file, edits] : update.edits) formats::write_baseline_file(file, baselines);
  if (adopted.rules != 0) os::write_file(judging.budgets_file(), adopted.text);
  update.budgets_added = adopted.rules;
}

void warn_of_weak_entries(const Run& result, const Context& context) {
  const auto hurried = std::ranges::count_if(result.cases, [](const Case& item) {
    return item.head.time && item.head.time_samples.size() < baseline_launches;
  });
  if (hurried != 0) {
    context.tell(fmt::format("{} had fewer than {} launches, and so wider intervals.",
                             counted(hurried, "case"), baseline_launches));
  }
  for (const Case& item : result.cases) {
    const bool over =
        item.assessment.budget && item.assessment.budget->status == BudgetStatus::over;
    if (over) context.tell("Still over its budget: " + item.info.name);
  }
}

}  // namespace

Update update_baseline(const UpdateRequest& request, const Context& context) {
  Judging judging = request.run.judging;
  // The file for budgets that are to be adopted need not exist yet.
  if (request.adopt_budgets && !fs::exists(judging.budgets_file())) judging.budgets.reset();
  const judge::Policy policy = read_policy(judging, judge::Against::baseline);

  Run result = request.from ? read_for_update(*request.from, request.run.measuring)
                            : measure_for_update(request, policy, context);
  Run taken = result;
  if (request.from) policy.renames.apply(taken.cases);
  if (request.only_new)
    keep_new_cases(taken, baselines_to_update(judging, taken.cases, policy.renames));
  const bool idle = request.only_new && taken.complete && taken.cases.empty();
  result.gate = idle ? Gate() : judge::baseline_gate(taken, request.run.strictness);
  if (!request.from) store(result, request.run.json, context, request.run.results);

  Update update{result.gate.value()};
  if (!update.gate.passed()) return update;
  try {
    record(taken, request, policy, update);
  } catch (const InputError& error) {
    result.gate = judge::refusal(error);
    if (!request.from) store(result, request.run.json, {}, request.run.results);
    throw;
  }
  warn_of_weak_entries(taken, context);
  return update;
}

}  // namespace tare::workflows
