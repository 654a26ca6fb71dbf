#include "cli/campaign.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "cli/storage.hpp"
#include "measure/host.hpp"
#include "measure/suite_process.hpp"
#include "results/run_file.hpp"

namespace tare::cli {
namespace {

namespace fs = std::filesystem;

fs::path shipped_suites() { return fs::read_symlink("/proc/self/exe").parent_path() / "suites"; }

fs::path locate(const std::string& suite) {
  if (suite.find('/') != std::string::npos) return suite;
  if (fs::is_regular_file(shipped_suites() / suite)) return shipped_suites() / suite;
  if (fs::is_regular_file(suite)) return suite;
  throw InputError(fmt::format("there is no suite '{}' in {}{}", suite, shipped_suites().string(),
                               suite == "gpu" ? "; it is built only where nvcc is found" : ""));
}

}  // namespace

Campaign::Campaign(const Options& options, const Console& console)
    : options_(options), console_(console) {
  std::vector<std::string> wanted = options.suites;
  if (wanted.empty()) {
    wanted = {"core", "gpu"};
    lacks_gpu_suite_ = !fs::exists(shipped_suites() / "gpu");
    if (lacks_gpu_suite_) wanted.pop_back();
  }
  std::vector<std::string> names;
  for (const std::string& suite : wanted) {
    const fs::path path = locate(suite);
    if (std::count(names.begin(), names.end(), path.filename()) != 0) {
      throw InputError(fmt::format("two suites are named {}", path.filename().string()));
    }
    names.push_back(path.filename());
    catalogs_.push_back(measure::describe(executables_.emplace_back(path), options.timeout));
  }
  measure::check_axes(options.selection, catalogs_);
  const std::string cpu = measure::cpu_model();
  for (std::size_t k = 0; k != names.size(); ++k) {
    plans_.push_back(measure::make_plan(names[k], catalogs_[k], cpu, options.selection));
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
  judge::Policy policy{{}, read_baselines(), options_.threshold, options_.gate_time, 0};
  if (fs::exists(options_.budgets_file()) || (options_.budgets && !options_.adopt_budgets)) {
    policy.rules = judge::read_budgets(options_.budgets_file());
  }
  for (const Case& item : cases()) policy.suspects += judge::is_suspect(item, policy) ? 1 : 0;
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
  if (cases().empty() && gone.empty()) refuse_empty_selection(options_);

  Run run;
  run.date = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  run.commit = measure::current_commit();
  run.seed = options_.seed.value_or(std::random_device()());

  const auto decided = [&](const Case& item) {
    return item.time_samples.size() >= least_launches && judge::is_decided(item, policy);
  };
  std::vector<measure::Sampler> samplers;
  for (std::size_t k = 0; k != plans_.size(); ++k) {
    const auto launcher = [this, k] { return measure::launch(executables_[k], options_.timeout); };
    samplers.emplace_back(plans_[k], launcher, decided, *run.seed + k,
                          catalogs_[k].device.peak_bytes_per_second);
  }
  const auto started = std::chrono::steady_clock::now();
  {
    ProgressBar bar(console_, samplers);
    run.complete = measure::run_schedule(samplers, schedule, [&] { bar.tick(); });
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started;
  run.seconds = results::rounded(elapsed.count(), 4);

  for (const measure::Sampler& sampler : samplers) {
    for (const Case& item : sampler.plan().cases) run.cases.push_back(judge::judged(item, policy));
  }
  run.cases.insert(run.cases.end(), gone.begin(), gone.end());
  run.machine = run.cases.front().machine;
  add_notes(policy, run);
  return run;
}

void refuse_empty_selection(const Options& options) {
  const measure::Selection& selection = options.selection;
  std::vector<std::string> causes;
  if (!selection.filter.text().empty())
    causes.push_back("--filter '" + selection.filter.text() + "'");
  for (const auto& [axis, values] : selection.axes) {
    causes.push_back(fmt::format("--axis {}={}", axis, fmt::join(values, ",")));
  }
  if (selection.shards > 1) {
    causes.push_back(fmt::format("--shard {}/{}", selection.shard, selection.shards));
  }
  if (causes.empty()) throw InputError("there are no cases");
  throw InputError(
      fmt::format("no case matches {}; `tare list` shows them all", fmt::join(causes, " with ")));
}

}  // namespace tare::cli
