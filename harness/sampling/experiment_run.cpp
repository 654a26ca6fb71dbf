// How an experiment shares its time among its suites, and what it says about them.
#include "os/interrupt.hpp"
#include "sampling/experiment.hpp"

namespace tare::sampling {
namespace {

/// The least seconds from one launch of a suite to its next. When few cases are left, a launch
/// takes milliseconds, and without this one burst of noise could cover enough of them for an alarm.
constexpr double launch_spacing = 0.1;
/// Both sides of a pair meet the same noise, so their launches need less.
constexpr double paired_launch_spacing = 0.02;

Progress progress_of(const std::vector<Sampler>& samplers) {
  Progress progress;
  std::size_t taken = 0;
  std::size_t expected = 1;
  for (const Sampler& sampler : samplers) {
    for (const Case& item : sampler.cases()) taken += item.head.time_samples.size();
    // After the usual launches, it expects four more of what is left.
    const std::size_t to_come = 4 + usual_launches - std::min(sampler.launches(), usual_launches);
    expected += sampler.undecided() * to_come;
    progress.undecided += sampler.undecided();
    progress.launches += sampler.launches();
  }
  progress.share = static_cast<double>(taken) / static_cast<double>(taken + expected);
  return progress;
}

/// A suite's own limit. Windows that are longer than usual add their time.
double seconds_for(const Sampler& sampler, const TimeLimit& limit, double window) {
  const auto cases = static_cast<double>(sampler.cases().size());
  const double windows = 16 * std::max(0.0, window - default_window) * (cases + usual_launches);
  return std::max(limit.each_suite, limit.each_case * cases) + windows + sampler.excused_seconds();
}

/// Launches until every case is decided or time is up. The next turn goes to the suite that has had
/// the least time.
void take_turns(std::vector<Sampler>& samplers, const TimeLimit& limit, double window,
                double spacing, const Hooks& hooks) {
  const double deadline = os::now() + limit.total;
  std::vector<double> spent(samplers.size(), 0);
  std::vector<double> started(samplers.size(), -forever);
  double shown = -forever;
  while (os::now() < deadline) {
    std::optional<std::size_t> next;
    for (std::size_t k = 0; k != samplers.size(); ++k) {
      const bool eager =
          samplers[k].undecided() != 0 && spent[k] < seconds_for(samplers[k], limit, window);
      if (eager && (!next || spent[k] < spent[*next])) next = k;
    }
    if (!next) return;

    const double turn = os::now();
    hooks.pause(std::max(0.0, started[*next] + spacing - turn));
    started[*next] = os::now();
    samplers[*next].launch([&] {
      if (os::interrupted()) throw os::Interrupted();
      if (hooks.progress && os::now() > shown + 0.2) {
        shown = os::now();
        hooks.progress(progress_of(samplers));
      }
      return os::now() <
             std::min(deadline, turn + seconds_for(samplers[*next], limit, window) - spent[*next]);
    });
    spent[*next] += os::now() - turn;
  }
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
        base.program->catalog.holds_stream != head.program->catalog.holds_stream)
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

  std::vector<Sampler> samplers;
  samplers.reserve(suites_.size());
  for (const auto& [head, base] : suites_) {
    samplers.emplace_back(head, base.program.get(), rule, window, *run.seed + samplers.size(),
                          identical.contains(head.program->name));
  }
  const double started = os::now();
  try {
    const auto keeper = keep_device(suites_);
    take_turns(samplers, limit, window, base_ ? paired_launch_spacing : launch_spacing, hooks);
  } catch (const os::Interrupted&) {
    run.complete = false;
  }
  if (hooks.progress) hooks.progress(std::nullopt);
  for (Sampler& sampler : samplers) {
    sampler.finish(note(run.complete ? NoteCode::out_of_time : NoteCode::interrupted));
    std::ranges::copy(sampler.cases(), std::back_inserter(run.cases));
  }
  run.seconds = rounded(os::now() - started, 4);
  std::ranges::copy(missing_, std::back_inserter(run.cases));
  describe(run);
  for (const Sampler& sampler : samplers) {
    for (const Note& each : sampler.notes()) add_once(run.notes, each);
  }
  return run;
}

}  // namespace tare::sampling
