#include "sampling/part.hpp"

#include "os/interrupt.hpp"
#include "sampling/reference_measurer.hpp"
#include "sampling/scaling.hpp"
#include "sampling/slice_measurer.hpp"

namespace tare::sampling {
namespace {

std::string digits_of(std::string name) {
  std::erase_if(name, [](unsigned char letter) { return std::isdigit(letter) == 0; });
  return name;
}

/// What a launch times against the references that rules have named. That takes more processes, so
/// a case with a base does it only for a sample that needs it.
Contrasts against_references(const Case& item, const Need& need, Purpose purpose) {
  if (purpose == Purpose::company) return Contrasts::none;
  if (!item.base) return Contrasts::overhead;
  return purpose == Purpose::sample && !need.is_screen ? need.contrasts : Contrasts::none;
}

}  // namespace

Part::Part(Plan plan, programs::Program* base, const Rules& rules, const Clock& clock,
           std::size_t jobs, std::uint64_t seed)
    : plan_(std::move(plan)),
      rules_(rules),
      clock_(clock),
      standing_{std::vector<Standing>(plan_.cases.size()), plan_.program->framework->sliced},
      ledgers_(plan_.cases.size(), {MethodCheck(plan_.cases.size())}) {
  const bool has_references =
      std::ranges::any_of(plan_.points, [](auto& point) { return bool(point.references[0]); });
  auto measurer = standing_.is_sliced ? slice_measurer(plan_, base, clock.now)
                  : has_references    ? reference_measurer(*plan_.program, base)
                                      : plan_.program->measurer(base);
  while (measurer) {
    jobs_.push_back({std::move(measurer), std::mt19937_64(seed + (jobs_.size() << 32))});
    measurer = jobs_.size() < jobs ? jobs_.back().measurer->for_another_job() : nullptr;
  }
  const double share = tuning::shared_long_loops / static_cast<double>(plan_.cases.size());
  const double long_loop = std::min(tuning::full_loop, tuning::least_long_loop + share);
  standing_.long_seconds = standing_.is_sliced
                               ? rules_.window
                               : std::max(tuning::long_loop_margin * rules_.window, long_loop);
  standing_.runs_whole = plan_.program->framework->runs_whole;
  std::map<std::string, std::size_t> kinds;
  std::map<std::string, std::size_t> parts;
  for (std::size_t point = 0; point != plan_.points.size(); ++point) {
    const std::string part = plan_.program->part_of(plan_.points[point].family);
    for (const auto& [variant, index] : plan_.points[point].cases) {
      Case& item = plan_.cases[index];
      // A case keeps the method that an earlier run found, and the check that --again resumes.
      const bool is_unchecked = item.head.time_samples.empty() || item.head.check != Check::passed;
      if (!standing_.runs_whole && item.head.method == Method::brief && is_unchecked)
        item.head.check = Check::pending;
      const std::string family = plan_.family_to_deal(item.info.family);
      standing_.cases[index] = {
          .method = item.head.method,
          .needs_machine =
              !can_share() || plan_.points[point].gpu || plan_.shared_files.contains(index),
          .point = point,
          .part = parts.emplace(part, index).first->second,
          .family = kinds.emplace(family, index).first->second,
          .size = kinds.emplace(family + '/' + digits_of(item.info.name), index).first->second};
      reassess(index);
    }
  }
}

Assessment Part::reassess(std::size_t index) {
  Case& item = plan_.cases[index];
  Standing& standing = standing_.cases[index];
  Ledger& ledger = ledgers_[index];
  Assessment assessment = rules_.assess(item);
  standing.need = assessment.need;
  if (item.head.check != Check::passed && !wants_samples(standing, rules_.patience)) {
    settle_method(item, ledger, plan_.program->metric);
    assessment = rules_.assess(item);
    standing.need = assessment.need;
  }
  if (std::exchange(standing.method, item.head.method) != item.head.method) {
    standing.launches = 0;
    standing.spent = standing.waited = 0;
    standing.cost += 2 * standing_.seconds_of(item.head.method);
  }
  standing.can_run = item.head.measured();
  standing.check = item.head.check == Check::passed || standing.need.is_screen
                       ? std::nullopt
                       : ledger.check.next();
  standing.is_first_check = !ledger.check.has_begun();
  return assessment;
}

Spent& Part::spent_on(std::size_t index) {
  return spent_[plan_.family_to_deal(plan_.cases[index].info.family)];
}

void Part::charge(const programs::Result& result, Purpose purpose, double loop_seconds) {
  spent_on(result.index) += {result.seconds, result.set_up_seconds};
  if (purpose == Purpose::company || (purpose == Purpose::check && !standing_.is_sliced)) return;
  Standing& standing = standing_.cases[result.index];
  ++standing.launches;
  // Windows must not use up the time in which a noisy case is to be decided.
  standing.spent += std::max(0.0, result.seconds - (result.window ? 2 * loop_seconds : 0));
  // A launch that gave no sample may have left out the two sides' loops.
  keep_least(standing.cost, result.seconds + (result.head.reading ? 0 : 2 * loop_seconds));
  keep_least(standing.cost_as_company, result.least_seconds);
}

programs::Batch Part::batch_for(const NextLaunch& launch) const {
  programs::Batch batch{.seconds = standing_.seconds_of(launch.method, launch.cases.size()),
                        .is_long = launch.method != Method::brief,
                        .has_machine = launch.has_machine,
                        .only_checks = true};
  for (const auto& [index, purpose] : launch.cases) {
    const Standing& standing = standing_.cases[index];
    const PlannedPoint& point = plan_.points[standing.point];
    const Case& item = plan_.cases[index];
    batch.requests.push_back(
        {index, point.family, item.base ? std::optional(point.base_family) : std::nullopt,
         purpose != Purpose::company || is_timed_as_company(standing, launch.method), purpose,
         standing.need.contrasts, &item,
         plan_.shared_files.contains(index) ? plan_.shared_files.at(index) : ""});
    const Contrasts wanted = against_references(item, standing.need, purpose);
    auto& references = batch.requests.back().references;
    if (wanted >= Contrasts::overhead) references[0] = point.references[0];
    if (wanted >= Contrasts::base_overhead) references[1] = point.references[1];
    batch.only_checks &=
        purpose == Purpose::company || (purpose == Purpose::check && standing.is_first_check);
  }
  return batch;
}

/// A failure can cost all the cases at a point, so none of them is left to another job. Two jobs
/// can share whole runs only by each making its own.
void Part::set_busy(const NextLaunch& launch, bool is_busy) {
  if (standing_.runs_whole) return;
  for (const auto& [asked, purpose] : launch.cases) {
    for (const auto& [variant, index] : plan_.points[standing_.cases[asked].point].cases) {
      if (purpose != Purpose::company) standing_.cases[index].is_busy = is_busy;
    }
  }
}

void Part::launch(const NextLaunch& launch, std::size_t job, double spacing,
                  std::unique_lock<std::mutex>& lock, const Watcher& watch) {
  Job& own = jobs_.at(launch.has_machine ? 0 : job);
  programs::Batch batch = batch_for(launch);
  std::map<std::size_t, Purpose> unanswered = launch.cases;
  std::vector<std::size_t> sampled;
  double in_cases = 0;
  batch.take = [&](const programs::Result& result) {
    const std::lock_guard again(*lock.mutex());
    // A fixture that fails takes cases with it that were not asked for.
    const auto asked = unanswered.extract(result.index);
    const Purpose purpose = asked ? asked.mapped() : Purpose::company;
    Case& item = plan_.cases[result.index];
    Standing& standing = standing_.cases[result.index];
    // The plan took a case that had never run to be quick. If it is not, there is a new plan.
    const bool is_as_planned = standing.cost != 0 || batch.is_long ||
                               (result.seconds < tuning::slow_launch &&
                                (!standing.need.is_optional || in_cases < tuning::longest_launch));
    in_cases += result.seconds;
    if (purpose == Purpose::sample) sampled.push_back(result.index);
    charge(result, purpose, batch.seconds);
    // A failure beside another job counts only if it comes again without one.
    standing.needs_machine =
        result.needs_machine || result.head.failure || result.base.failure || !can_share();
    if (launch.has_machine || !standing.needs_machine) {
      record(item, ledgers_[result.index], result, {purpose, launch.method, batch.seconds},
             plan_.program->metric);
    }
    return watch(item, reassess(result.index)) && is_as_planned;
  };

  standing_.had_full_run = standing_.had_full_run || launch.method == Method::in_full_run;
  set_busy(launch, true);
  lock.unlock();
  const double pause = std::max(0.0, own.last_start + spacing - clock_.now());
  clock_.pause(pause);
  own.last_start = clock_.now();
  programs::draw_places_of_functions();
  const auto rest = [&] { return std::max(0.0, clock_.now() - own.last_start - in_cases); };
  try {
    own.measurer->run(batch, own.random);
  } catch (const os::OutOfTime&) {
    lock.lock();
    set_busy(launch, false);
    std::erase_if(unanswered, [](const auto& entry) { return entry.second == Purpose::company; });
    if (!unanswered.empty()) spent_on(unanswered.begin()->first) += {rest()};
    throw;
  }
  const double start = rest();
  lock.lock();
  set_busy(launch, false);
  keep_least(standing_.start_seconds, start);
  spent_[""] += {start, start};
  for (const std::size_t index : sampled) {
    Standing& standing = standing_.cases[index];
    const bool wanted = wants_samples(standing, rules_.patience);
    standing.waited += (start + pause) / static_cast<double>(sampled.size());
    if (wanted && !wants_samples(standing, rules_.patience)) reassess(index);
  }
}

Notes Part::notes() const {
  Notes all;
  for (const Job& job : jobs_) std::ranges::copy(job.measurer->notes(), std::back_inserter(all));
  return all;
}

std::vector<Case> Part::finish(const Note& why) {
  jobs_.clear();
  for (std::size_t index = 0; index != plan_.cases.size(); ++index)
    conclude(plan_.cases[index], ledgers_[index], plan_.program->metric, standing_.is_sliced,
             standing_.cases[index].need.is_optional ? std::nullopt : std::optional(why));
  add_scaling(plan_);
  return std::move(plan_.cases);
}

}  // namespace tare::sampling
