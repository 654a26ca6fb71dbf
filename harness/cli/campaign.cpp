#include "cli/campaign.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "cli/profiling.hpp"
#include "cli/sides.hpp"
#include "cli/storage.hpp"
#include "formats/run_file.hpp"
#include "os/host.hpp"

namespace tare::cli {

Campaign::Campaign(const Options& options, const Console& console)
    : options_(options), console_(console) {
  measure::Settings settings = options.settings();
  const auto add = [&](const std::string& suite) {
    const std::filesystem::path path = locate_suite(suite);
    for (const measure::Target& target : targets_) {
      if (target.name() == path.filename())
        throw InputError("two suites are named " + target.name());
    }
    targets_.emplace_back(path, settings);
  };
  for (const std::string& suite : options.suites) add(suite);
  // Only a Google Benchmark program takes arguments. Otherwise `--` just ends the options.
  if (std::none_of(targets_.begin(), targets_.end(),
                   [](auto& target) { return target.program(); })) {
    for (const std::string& suite : std::exchange(settings.arguments, {})) add(suite);
  }
  if (targets_.empty()) {
    add("core");
    lacks_gpu_suite_ = !std::filesystem::exists(shipped_suites() / "gpu");
    if (!lacks_gpu_suite_) add("gpu");
  }
  std::vector<protocol::Catalog> catalogs;
  catalogs.reserve(targets_.size());
  for (const measure::Target& target : targets_) catalogs.push_back(target.catalog());
  measure::check_axes(options.selection, catalogs);
  const std::string cpu = measure::cpu_model();
  for (const measure::Target& target : targets_) {
    plans_.push_back(measure::make_plan(target.name(), target.catalog(), cpu, options.selection));
  }
}

std::vector<Case> Campaign::cases() const {
  std::vector<Case> all;
  for (const measure::Plan& plan : plans_)
    all.insert(all.end(), plan.cases.begin(), plan.cases.end());
  return all;
}

std::vector<results::Baseline> Campaign::read_baselines() const {
  std::vector<std::string> suites;
  suites.reserve(plans_.size());
  for (const measure::Plan& plan : plans_) suites.push_back(plan.suite);
  return cli::read_baselines(options_, suites);
}

judge::Policy Campaign::read_policy() const {
  judge::Policy policy{read_rules(options_), read_baselines(), options_.threshold,
                       options_.gate_time, 0};
  policy.same_toolchain = options_.same_toolchain;
  for (const measure::Plan& plan : plans_) {
    for (const Case& item : plan.cases) policy.suspects += judge::is_suspect(item, policy) ? 1 : 0;
  }
  return policy;
}

std::vector<Case> Campaign::missing(const judge::Policy& policy) const {
  std::vector<Case> gone;
  if (options_.selection.shard != 1) return gone;  // One shard speaks for all.
  for (const measure::Plan& plan : plans_) {
    for (const Machine& machine : plan.machines) {
      const results::Baseline* baseline = closest(policy.baselines, plan.suite, machine);
      if (baseline == nullptr) continue;
      for (const auto& [name, entry] : baseline->cases) {
        if (plan.offers(entry) || !options_.selection.admits(entry)) continue;
        gone.push_back(judge::as_missing(entry, plan.suite, machine));
      }
    }
  }
  return gone;
}

Run Campaign::run(const judge::Policy& policy, const measure::Schedule& schedule,
                  std::size_t least_launches) {
  const std::vector<Case> gone = missing(policy);
  const auto selects = [](const measure::Plan& plan) { return plan.any_selected; };
  if (gone.empty() && std::none_of(plans_.begin(), plans_.end(), selects))
    refuse_empty_selection(options_);

  Run run = new_run(options_);
  const measure::Commit commit = measure::current_commit();
  run.commit = commit.id;
  run.commit_date = commit.date;
  const auto need = [&](const Case& item) {
    const bool decided =
        item.time_samples.size() >= least_launches && judge::is_decided(item, policy);
    return decided ? measure::Need::nothing : measure::Need::overhead;
  };
  std::vector<measure::Sampler> samplers;
  samplers.reserve(plans_.size());
  for (std::size_t k = 0; k != plans_.size(); ++k) {
    const measure::Sampler::Builds builds{[this, k] { return targets_[k].launch(); },
                                          {},
                                          targets_[k].catalog().device.peak_bytes_per_second};
    samplers.emplace_back(plans_[k], builds, need, *run.seed + k);
  }
  measure_all(samplers, schedule, console_, run);

  if (options_.instructions) {
    std::vector<Counted> suites;
    for (std::size_t k = 0; k != plans_.size(); ++k) suites.push_back({targets_[k], plans_[k]});
    count_instructions(suites, run, console_);
  }
  for (Case& item : run.cases) item = judge::judged(std::move(item), policy);
  run.cases.insert(run.cases.end(), gone.begin(), gone.end());
  if (!run.cases.empty()) run.machine = run.cases.front().machine;
  add_notes(policy, run);
  return run;
}

Run new_run(const Options& options) {
  Run run;
  run.date = results::iso_date(std::time(nullptr));
  run.seed = options.seed.value_or(std::random_device()());
  if (const measure::Selection& selection = options.selection; selection.shards > 1) {
    run.shard = {static_cast<int>(selection.shard), static_cast<int>(selection.shards)};
  }
  return run;
}

void measure_all(std::vector<measure::Sampler>& samplers, const measure::Schedule& schedule,
                 const Console& console, Run& run) {
  const double started = measure::now();
  ProgressBar bar(console, samplers);
  run.complete = measure::run_schedule(samplers, schedule, [&] { bar.tick(); });
  run.seconds = results::rounded(measure::now() - started, 4);
  for (const measure::Sampler& sampler : samplers) {
    run.cases.insert(run.cases.end(), sampler.plan().cases.begin(), sampler.plan().cases.end());
  }
}

measure::Schedule schedule_for(const Options& options, double suite_seconds) {
  if (options.max_time) return {options.max_time, std::nullopt};
  return {std::nullopt, options.selection.nightly ? 1200 : suite_seconds};
}

void refuse_empty_selection(const Options& options) {
  const measure::Selection& selection = options.selection;
  std::vector<std::string> causes;
  if (!selection.filter.text().empty())
    causes.push_back("--filter '" + selection.filter.text() + "'");
  for (const auto& [axis, values] : selection.axes) {
    causes.push_back(fmt::format("--axis {}={}", axis, fmt::join(values, ",")));
  }
  if (causes.empty()) throw InputError("there are no cases");
  throw InputError(
      fmt::format("no case matches {}; `tare list` shows them all", fmt::join(causes, " with ")));
}

}  // namespace tare::cli
