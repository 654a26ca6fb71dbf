// How an experiment hands its suites to samplers, and what it says about them.
#include <deque>

#include "os/interrupt.hpp"
#include "sampling/jobs.hpp"

namespace tare::sampling {
namespace {

/// The least seconds from one launch of a suite to its next. When few cases are left, a launch
/// takes milliseconds, and without this one burst of noise could cover enough of them for an alarm.
constexpr double launch_spacing = 0.1;
/// Both sides of a pair meet the same noise, so their launches need less.
constexpr double paired_launch_spacing = 0.02;

/// Deals a suite's families to the jobs that have the fewest cases so far, the largest first. Each
/// job that gets any has a plan in the result.
std::map<std::size_t, Plan> deal(const Plan& whole, std::vector<std::size_t>& cases_of_jobs) {
  if (cases_of_jobs.size() == 1 || whole.program->framework->runs_whole) return {{0, whole}};
  std::map<std::string, std::vector<std::string>> by_family;
  for (const Case& item : whole.cases)
    by_family[whole.family_to_deal(item.info.family)].push_back(item.info.name);
  std::vector<std::vector<std::string>> families;
  families.reserve(by_family.size());
  for (auto& [family, names] : by_family) families.push_back(std::move(names));
  std::ranges::stable_sort(families, std::greater(), std::ranges::size);

  std::map<std::size_t, std::set<std::string>> shares;
  for (const std::vector<std::string>& names : families) {
    const auto idlest = std::ranges::min_element(cases_of_jobs);
    *idlest += names.size();
    shares[idlest - cases_of_jobs.begin()].insert(names.begin(), names.end());
  }
  std::map<std::size_t, Plan> plans;
  for (const auto& share : shares) {
    plans.emplace(share.first, whole).first->second.keep_only([&](const std::string& name) {
      return share.second.contains(name);
    });
  }
  return plans;
}

/// Undoes the dealing.
void put_in_planned_order(std::vector<Case>& cases, const std::vector<Case>& planned) {
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const Case& item : planned) places.emplace(item.info.identity(), places.size());
  std::ranges::sort(cases, {}, [&](const Case& item) { return places.at(item.info.identity()); });
}

/// One process keeps the card started for all the suites. Null if no case needs it.
std::unique_ptr<programs::Launch> keep_device(const std::vector<Experiment::Suite>& suites) {
  for (const auto& [head, base] : suites) {
    if (std::ranges::none_of(head.points, &PlannedPoint::gpu)) continue;
    if (auto keeper = head.program->keep_device()) return keeper;
  }
  return nullptr;
}

std::string toolchain_of(const Plan& plan) {
  return plan.program->catalog.compiler + " " + code_generation_flags(plan.program->catalog.flags);
}

}  // namespace

Run new_run(std::optional<std::uint64_t> seed) {
  Run run;
  run.date = iso_date(std::time(nullptr));
  run.seed = seed.value_or(std::random_device()());
  return run;
}

void Experiment::describe(Run& run) const {
  if (!run.cases.empty()) run.machine = run.cases.front().info.machine;
  run.notes = head_.notes;
  for (const auto& [head, base] : suites_) {
    const suite::DeviceStatus& device = head.program->catalog.device;
    if (!device.driver.empty()) run.gpu_driver = device.driver;
    if (!device.busy.empty()) add_once(run.notes, note(NoteCode::gpu_busy, device.busy));
    if (base.program && toolchain_of(base) != toolchain_of(head)) {
      add_once(run.notes, {NoteCode::other_toolchain,
                           fmt::format("The base was built with {}, and the head with {}.",
                                       toolchain_of(base), toolchain_of(head))});
    }
    if (base.program && std::ranges::any_of(head.points, &PlannedPoint::gpu) &&
        base.program->catalog.times_host != head.program->catalog.times_host)
      add_once(run.notes, note(NoteCode::other_gpu_timing));
    if (head.points.empty()) continue;
    for (const auto& program : {base.program, head.program}) {
      if (!program) continue;
      if (!program->catalog.counts_allocations)
        add_once(run.notes, note(NoteCode::no_allocation_counts, program->name));
      if (!program->executable) continue;
      for (const Note& each : program->executable->notes(program->name)) add_once(run.notes, each);
    }
  }
}

Run Experiment::run(const StoppingRule& rule, const TimeLimit& limit, double window,
                    std::optional<std::uint64_t> seed, const Hooks& hooks,
                    const std::set<std::string>& identical) const {
  Run run = new_run(seed);
  const Commit commit = head_.commit ? *head_.commit : revisions::current_commit();
  run.commit = commit.id;
  run.commit_date = commit.date;
  if (selection_.shard.count > 1) run.shard = selection_.shard;
  if (base_) {
    run.base = base_->label;
    run.head = head_.label;
    run.base_commit = base_->commit.value_or(Commit()).id;
    run.checksums = checksums();
  }

  std::mutex judging;
  const StoppingRule one_at_a_time = [&](const Case& item, double kept_waiting) {
    const std::lock_guard lock(judging);
    return rule(item, kept_waiting);
  };
  std::deque<Sampler> samplers;
  Jobs jobs(jobs_);
  std::vector<std::size_t> cases_of_jobs(jobs_, 0);
  for (const auto& [head, base] : suites_) {
    for (auto& [job, plan] : deal(head, cases_of_jobs)) {
      jobs[job].push_back(&samplers.emplace_back(std::move(plan), base.program.get(), one_at_a_time,
                                                 window, *run.seed + samplers.size(),
                                                 identical.contains(head.program->name)));
    }
  }
  std::erase(jobs, std::vector<Sampler*>());
  const double started = os::now();
  try {
    const auto keeper = keep_device(suites_);
    run_jobs(jobs, {limit, window, base_ ? paired_launch_spacing : launch_spacing, hooks});
  } catch (const os::Interrupted&) {
    run.complete = false;
  }
  if (hooks.progress) hooks.progress(std::nullopt);
  for (Sampler& sampler : samplers) {
    sampler.finish(note(run.complete ? NoteCode::out_of_time : NoteCode::interrupted));
    std::ranges::copy(sampler.cases(), std::back_inserter(run.cases));
  }
  if (jobs.size() > 1) put_in_planned_order(run.cases, cases());
  run.seconds = rounded(os::now() - started, 4);
  std::ranges::copy(missing_, std::back_inserter(run.cases));
  describe(run);
  for (const Sampler& sampler : samplers) {
    for (const Note& each : sampler.notes()) add_once(run.notes, each);
  }
  return run;
}

}  // namespace tare::sampling
