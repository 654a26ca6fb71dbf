#include <fmt/format.h>

#include <algorithm>

#include "cli/campaign.hpp"
#include "cli/commands.hpp"
#include "cli/conclusion.hpp"
#include "cli/storage.hpp"
#include "formats/run_file.hpp"
#include "judge/adoption.hpp"
#include "os/files.hpp"
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;
using results::Baseline;

/// A baseline's uncertainty enters every later comparison, so it gets more than a run's eight.
constexpr std::size_t baseline_launches = 20;

Baseline* find_exact(std::vector<Baseline>& baselines, const Case& item) {
  for (Baseline& baseline : baselines) {
    if (baseline.suite == item.suite && baseline.machine == item.machine) return &baseline;
  }
  return nullptr;
}

void require_reason(const Options& options, std::vector<Baseline> baselines,
                    const std::vector<Case>& cases) {
  if (!options.reason.empty()) return;
  for (const Case& item : cases) {
    const Baseline* baseline = find_exact(baselines, item);
    if (baseline != nullptr && baseline->cases.contains(item.name)) {
      throw InputError(fmt::format("this would replace entries of {}; say why with --reason TEXT",
                                   baseline->file.string()));
    }
  }
}

std::optional<Run> measure_for_baseline(const Options& options, const Console& console) {
  Campaign campaign(options, console);
  const judge::Policy policy = campaign.read_policy();
  require_reason(options, policy.baselines, campaign.cases());
  measure::Schedule schedule;
  schedule.total_seconds = options.max_time;
  Run run = campaign.run(policy, schedule, baseline_launches);
  if (!store(run, options, console) && run.complete) return std::nullopt;
  return run;
}

Run read_for_baseline(const fs::path& file, const Options& options) {
  Run run = results::read_run(file);
  if (!run.complete) throw InputError(file.string() + " is from an interrupted run");
  results::baselines_in(run, file);  // Refuses entries that lack their figures.
  std::set<std::string> suites;
  for (const std::string& suite : options.suites) suites.insert(fs::path(suite).filename());
  std::erase_if(run.cases, [&](const Case& item) {
    return !options.selection.admits(item) || (!suites.empty() && !suites.contains(item.suite));
  });
  if (run.cases.empty()) refuse_empty_selection(options);
  return run;
}

/// What makes the run unfit to be a baseline, line by line.
std::vector<std::string> objections(const Run& run, const Options& options) {
  std::vector<std::string> lines;
  std::size_t hurried = 0;
  for (const Case& item : run.cases) {
    if (item.verdict == Verdict::failed) {
      lines.push_back(item.name + " failed: " + (item.notes.empty() ? "" : item.notes[0].message));
    }
    if (item.has_note("few-samples") || item.has_note("out-of-time")) ++hurried;
  }
  if (hurried != 0) {
    lines.push_back(report::counted(hurried, "case") + " got too few launches; raise --max-time");
  }
  if (lacks_required_gpu(run, options)) lines.emplace_back("GPU cases did not run (--require-gpu)");
  const auto skipped = [](const Case& item) { return item.verdict == Verdict::skipped; };
  if (std::all_of(run.cases.begin(), run.cases.end(), skipped)) {
    lines.emplace_back("every case was skipped");
  }
  return lines;
}

/// Applies the run to the baselines, and returns the edits to each file.
std::map<fs::path, std::vector<report::Edit>> apply(const Run& run, const Options& options,
                                                    std::vector<Baseline>& baselines) {
  std::map<fs::path, std::vector<report::Edit>> edits;
  for (const Case& item : run.cases) {
    if (item.outcome != Outcome::measured) continue;
    Baseline* baseline = find_exact(baselines, item);
    if (baseline == nullptr) {
      const fs::path file = options.baseline.value_or(
          results::baseline_path(options.baselines, item.suite, item.machine));
      baseline = &baselines.emplace_back(Baseline{file, item.suite, item.machine, {}});
    }
    report::Edit edit;
    if (auto old = baseline->cases.extract(item.name)) edit.before = old.mapped();
    if (item.verdict != Verdict::missing) {
      edit.after = results::baseline_entry(item, options.reason);
      // A kernel's figures are exact, so its line changes only when they do.
      if (item.kernel && edit.before && edit.before->kernel == item.kernel)
        edit.after = edit.before;
      baseline->cases[item.name] = edit.after.value();
    }
    if (edit.before != edit.after) edits[baseline->file].push_back(edit);
  }
  return edits;
}

void record(const Run& run, const Options& options, const Console& console) {
  std::set<std::string> suites;
  for (const Case& item : run.cases) suites.insert(item.suite);
  // Read again, and under a lock, in case another update runs beside this one.
  const fs::path folder =
      options.baseline ? fs::absolute(*options.baseline).parent_path() : options.baselines;
  std::error_code told_by_the_write;
  fs::create_directories(folder, told_by_the_write);
  const measure::Descriptor updating = measure::lock(folder);
  std::vector<Baseline> baselines = read_baselines(options, {suites.begin(), suites.end()});
  require_reason(options, baselines, run.cases);

  const fs::path budgets = options.budgets_file();
  const judge::Adoption adopted = options.adopt_budgets
                                      ? judge::adopt_budgets(budgets, run.cases, options.reason)
                                      : judge::Adoption();

  const auto edits = apply(run, options, baselines);
  for (const auto& [file, list] : edits) results::write_baseline_file(file, baselines);
  if (adopted.rules != 0) results::write_file(budgets, adopted.text);

  for (const auto& [file, list] : edits) {
    console.out << report::edit_table(list)
                << fmt::format("Changed {} in {}\n", report::counted(list.size(), "case"),
                               report::printable(file.string()));
  }
  if (edits.empty()) console.out << "The baseline already holds these figures.\n";
  if (options.adopt_budgets) {
    console.out << fmt::format("Added {} to {}\n", report::counted(adopted.rules, "budget"),
                               report::printable(budgets.string()));
  }
  const auto hurried = std::count_if(run.cases.begin(), run.cases.end(), [](const Case& item) {
    return item.time && item.time_samples.size() < baseline_launches;
  });
  if (hurried != 0) {
    console.err << fmt::format("{} had fewer than {} launches, and so wider intervals.\n",
                               report::counted(hurried, "case"), baseline_launches);
  }
  for (const Case& item : run.cases) {
    if (item.budget && item.budget->status == BudgetStatus::over) {
      console.err << "Still over its budget: " << report::printable(item.name) << '\n';
    }
  }
}

}  // namespace

ExitStatus update_baseline(const Options& options, const Console& console) {
  const std::optional<Run> run = options.from ? read_for_baseline(*options.from, options)
                                              : measure_for_baseline(options, console);
  if (!run) return bad_input;
  if (!run->complete) {
    console.err << "Interrupted; no baseline was changed.\n";
    return interrupted;
  }
  if (const auto lines = objections(*run, options); !lines.empty()) {
    console.err << "tare: no baseline was changed, because\n";
    for (const std::string& line : lines) console.err << "  " << report::printable(line) << '\n';
    return unproven;
  }
  record(*run, options, console);
  return passed;
}

ExitStatus show_baseline(const Options& options, const Console& console) {
  const Campaign campaign(options, console);
  const judge::Policy policy{{}, campaign.read_baselines(), std::nullopt};
  bool stored = false;
  bool shown = false;
  for (const measure::Plan& plan : campaign.plans()) {
    for (const Machine& machine : plan.machines) {
      if (machine.gpu == measure::no_gpu) continue;
      if (const auto note = judge::baseline_note(policy, plan.suite, machine)) {
        console.err << report::printable(note->message) << '\n';
      }
      const Baseline* found = closest(policy.baselines, plan.suite, machine);
      if (found == nullptr) continue;
      stored = true;
      Baseline baseline = *found;
      std::erase_if(baseline.cases,
                    [&](const auto& entry) { return !options.selection.admits(entry.second); });
      if (baseline.cases.empty()) continue;
      console.out << (std::exchange(shown, true) ? "\n" : "") << report::baseline_table(baseline);
    }
  }
  if (stored && !shown) refuse_empty_selection(options);
  if (!stored) console.err << "Record one with `tare baseline update`.\n";
  return passed;
}

}  // namespace tare::cli
