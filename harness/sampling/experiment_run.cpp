// An experiment's loop: the planner chooses a launch, a part measures it and records the results,
// and the judge says what each case then needs. Several jobs run that loop at once, each on a core.
#include <condition_variable>
#include <deque>
#include <future>

#include "os/interrupt.hpp"
#include "sampling/experiment.hpp"

namespace tare::sampling {
namespace {

using Parts = std::vector<Part*>;

std::optional<NextLaunch> next_launch_of(const Parts& parts, const Allowance& allowance) {
  std::vector<const ProgramStanding*> standings(parts.size());
  std::ranges::transform(parts, standings.begin(), [](Part* part) { return &part->standing(); });
  return next_launch(standings, allowance);
}

class Loop {
 public:
  Loop(const Parts& parts, const Rules& rules, const Hooks& hooks, double spacing)
      : parts_(parts), rules_(rules), hooks_(hooks), spacing_(spacing) {
    for (const Part* part : parts)
      cases_ += std::ranges::count_if(part->standing().cases, &Standing::can_run);
  }

  double seconds() const { return hooks_.clock.now() - started_; }

  /// Throws os::Interrupted or os::OutOfTime.
  void run(std::size_t jobs) {
    const os::TimeLimit limit(rules_.seconds - seconds());
    cores_.resize(jobs);
    std::vector<std::future<void>> others;
    for (std::size_t job = 1; job < jobs; ++job)
      others.push_back(std::async(std::launch::async, &Loop::run_job, this, job));
    run_job(0);
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void run_job(std::size_t job) {
    std::unique_lock lock(mutex_);
    while (!failure_ || running_ != 0) {
      const auto next = next_launch_of(parts_, {rules_.seconds - seconds(), rules_.patience,
                                                spacing_, cores_.size(), cores_.size() - running_});
      if (!next && running_ == 0) break;
      const bool needs_machine = !next || next->has_machine;
      if (failure_ || is_machine_taken_ || (needs_machine && running_ != 0)) {
        changed_.wait(lock);
        continue;
      }
      ++running_;
      is_machine_taken_ = needs_machine;
      try {
        launch(*next, job, lock);
      } catch (...) {
        if (!lock.owns_lock()) lock.lock();
        if (!failure_) failure_ = std::current_exception();
      }
      --running_;
      is_machine_taken_ = false;
      cores_[job].reset();
      changed_.notify_all();
    }
  }

  void launch(const NextLaunch& next, std::size_t job, std::unique_lock<std::mutex>& lock) {
    std::vector<int> taken;
    for (const std::optional<int>& core : cores_) {
      if (core) taken.push_back(*core);
    }
    if (!next.has_machine) cores_[job] = os::free_core(taken);
    const auto pin = cores_[job] ? os::CorePin::shared(*cores_[job]) : nullptr;
    parts_[next.program]->launch(next, job, spacing_, lock,
                                 [&](const Case& item, auto& assessment) {
                                   os::stop_if_asked();
                                   tell(item, assessment);
                                   return seconds() < rules_.seconds && !failure_;
                                 });
    ++launches_;
  }

  void tell(const Case& item, const Assessment& assessment) {
    const bool is_news = assessment.need.urgency == Urgency::none && decided_.insert(&item).second;
    if (is_news && assessment.verdict == Verdict::regressed) {
      ++regressed_;
      if (hooks_.regressed) hooks_.regressed(item.info, assessment);
    }
    if (!hooks_.progress || seconds() < shown_ + 0.2) return;
    shown_ = seconds();
    const auto is_undecided = [](const Standing& standing) {
      return standing.can_run && standing.need.urgency != Urgency::none &&
             !standing.need.is_optional;
    };
    std::size_t undecided = 0;
    for (const Part* part : parts_)
      undecided += std::ranges::count_if(part->standing().cases, is_undecided);
    hooks_.progress(Progress{cases_, undecided, regressed_, launches_, shown_});
  }

  const Parts& parts_;
  const Rules& rules_;
  const Hooks& hooks_;
  double spacing_;
  double started_ = hooks_.clock.now() - rules_.seconds_used;

  std::mutex mutex_;  ///< For the parts, and for what follows.
  std::condition_variable changed_;
  std::vector<std::optional<int>> cores_;  ///< Each job's, while it runs beside others.
  std::size_t running_ = 0;
  bool is_machine_taken_ = false;
  std::exception_ptr failure_;
  std::size_t cases_ = 0;
  std::size_t launches_ = 0;
  std::set<const Case*> decided_;
  std::size_t regressed_ = 0;
  double shown_ = -forever;
};

/// Names the program that took the most time, or among one program's cases the family.
Note time_used(const Parts& parts, double limit) {
  const bool by_program =
      std::ranges::any_of(parts, [&](Part* part) { return part->name() != parts[0]->name(); });
  std::map<std::string, Spent> totals = {{"", {}}};
  for (const Part* part : parts) {
    for (const auto& [family, spent] : part->spent_by_family())
      totals[by_program ? part->name() : family] += spent;
  }
  const auto& [name, most] =
      *std::ranges::max_element(totals, {}, [](auto& entry) { return entry.second.seconds; });
  return note(NoteCode::time_used, limit, name.empty() ? "starting programs" : name, most.seconds,
              most.set_up_seconds);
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

Run Experiment::run(const Rules& rules, std::optional<std::uint64_t> seed,
                    const Hooks& hooks) const {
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

  std::deque<Part> parts;
  Parts all;
  const std::size_t jobs = jobs_.value_or(base_ ? std::min(tuning::default_jobs, hooks.cores) : 1);
  for (const auto& [head, base] : suites_) {
    all.push_back(&parts.emplace_back(head, base.program.get(), rules, hooks.clock, jobs,
                                      *run.seed + parts.size()));
  }
  Loop loop(all, rules, hooks, base_ ? tuning::paired_launch_spacing : tuning::launch_spacing);
  try {
    const auto keeper = keep_device(suites_);
    loop.run(std::ranges::any_of(all, &Part::can_share) ? jobs : 1);
  } catch (const os::Interrupted&) {
    run.complete = false;
  } catch (const os::OutOfTime&) {  // NOLINT(bugprone-empty-catch): the cases say what they lack.
  }
  if (hooks.progress) hooks.progress(std::nullopt);
  run.seconds = rounded(loop.seconds(), 4);
  Notes notes;
  if (run.complete && next_launch_of(all, {.patience = rules.patience}))
    notes.push_back(time_used(all, rules.seconds));
  for (Part& part : parts) {
    std::ranges::copy(part.notes(), std::back_inserter(notes));
    const Note why = note(run.complete ? NoteCode::out_of_time : NoteCode::interrupted);
    std::ranges::move(part.finish(why), std::back_inserter(run.cases));
  }
  std::ranges::copy(missing_, std::back_inserter(run.cases));
  describe(run);
  for (const Note& each : notes) add_once(run.notes, each);
  return run;
}

}  // namespace tare::sampling
