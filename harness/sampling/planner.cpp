#include "sampling/planner.hpp"

#include <set>

namespace tare::sampling {
namespace {

/// One case's claim to a launch.
struct Claim {
  std::size_t index;
  Purpose purpose;
  double cost;
  double weight;
  double rank;  ///< The lowest goes first.
};

struct Proposal {
  NextLaunch launch;
  double rank;
};

/// What a launch of each case will take. One that has had none is taken to be like the quickest of
/// its size in its family, or else like the slowest of its family. A new family is taken to be
/// quick, and so gets a look.
std::vector<double> expected_costs(const ProgramStanding& program) {
  std::map<std::size_t, double> of_size;
  std::map<std::size_t, double> of_family;
  double least = 0;
  for (const Standing& standing : program.cases) {
    if (standing.cost == 0) continue;
    keep_least(of_size[standing.size], standing.cost);
    of_family[standing.family] = std::max(of_family[standing.family], standing.cost);
    keep_least(least, standing.cost);
  }
  const double of_new_family = std::clamp(least / 2, 1e-6, tuning::slow_launch);
  std::vector<double> costs;
  costs.reserve(program.cases.size());
  for (const Standing& standing : program.cases) {
    costs.push_back(standing.cost != 0                    ? standing.cost
                    : of_size.contains(standing.size)     ? of_size[standing.size]
                    : of_family.contains(standing.family) ? of_family[standing.family]
                                                          : of_new_family);
  }
  return costs;
}

double left_for_optional(std::span<const ProgramStanding* const> programs) {
  double left = tuning::screens_of_identical;
  for (const ProgramStanding* program : programs) {
    for (const Standing& standing : program->cases)
      left -= standing.need.is_optional ? standing.spent + standing.waited : 0;
  }
  return left;
}

/// By the method that they ask for, and whether they need the machine.
auto claims_of(const ProgramStanding& program, const std::vector<double>& costs,
               const Allowance& allowance, double for_optional) {
  std::map<std::pair<Method, bool>, std::vector<Claim>> claims;
  for (std::size_t index = 0; index != program.cases.size(); ++index) {
    const Standing& standing = program.cases[index];
    const bool samples = wants_samples(standing, allowance.patience);
    const bool checks = standing.check && (program.is_sliced || !samples);
    if (!standing.can_run || standing.is_busy || !(samples || checks)) continue;
    if (standing.need.is_optional && costs[index] > for_optional) continue;
    Method method = program.is_sliced ? Method::brief : checks ? *standing.check : standing.method;
    // A doubt about the method is all that keeps such a case from its verdict.
    const bool is_urgent =
        standing.need.urgency >= Urgency::suspect || (!samples && !standing.is_first_check);
    const double weight = standing.need.urgency == Urgency::alarm ? tuning::alarm_weight
                          : is_urgent                             ? tuning::suspect_weight
                                                                  : 1;
    // One full run serves the first check of all cases. A suspect does not wait for it.
    if (method != Method::brief && checks && standing.is_first_check && !program.had_full_run &&
        !is_urgent)
      method = Method::in_full_run;
    const double cost = costs[index] + (checks ? 2 * program.long_seconds : 0);
    if (cost + program.start_seconds > allowance.seconds_left) continue;
    // A slow case may hold much memory, and its two set-ups can use both cores anyway. A measurer
    // of whole runs knows the memory, and then takes no second job.
    const bool has_machine = allowance.jobs == 1 || standing.needs_machine ||
                             method == Method::in_full_run ||
                             (costs[index] > tuning::slow_launch && !program.runs_whole);
    claims[{method, has_machine}].push_back({index, checks ? Purpose::check : Purpose::sample, cost,
                                             weight, (standing.spent + cost) / weight});
  }
  return claims;
}

/// Adds the cases that run before those of the launch, nearest first. Returns their seconds.
double add_company(NextLaunch& launch, const ProgramStanding& program,
                   const std::vector<double>& costs, double most) {
  const bool at_length = launch.method == Method::in_full_run;
  const auto joins_check = [&](const Standing& standing) {
    return at_length && !program.had_full_run && standing.check && standing.is_first_check;
  };
  double seconds = 0;
  for (std::size_t index = program.cases.size(); index-- != 0;) {
    const Standing& standing = program.cases[index];
    const bool precedes = index < launch.cases.rbegin()->first;
    const double cost = is_timed_as_company(standing, launch.method)
                            ? costs[index] + 2 * program.long_seconds
                            : standing.cost_as_company;
    if (!standing.can_run || (standing.needs_machine && !launch.has_machine) ||
        launch.cases.contains(index) || cost == 0 || seconds + cost > most ||
        !(precedes || joins_check(standing)))
      continue;
    launch.cases[index] = joins_check(standing) ? Purpose::check : Purpose::company;
    seconds += cost;
  }
  return seconds;
}

/// Adds the claims that are due, and more if that makes the program's start worth while. Returns
/// their seconds. `claims` are in the order of their ranks.
double add_claims(NextLaunch& launch, const std::vector<Claim>& claims,
                  const ProgramStanding& program, const Allowance& allowance) {
  const Claim& first = claims.front();
  const double worth_a_start =
      std::max(tuning::starts_outweighed * program.start_seconds / first.weight, allowance.spacing);
  const auto is_due = [&](const Claim& claim) {
    return claim.rank <= tuning::launch_breadth * first.rank ||
           launch.method >= Method::after_others;
  };
  double all = 0;
  double due = 0;
  for (const Claim& claim : claims) {
    all += claim.cost;
    due += is_due(claim) ? claim.cost : 0;
  }
  // Idle jobs get their share, and no launch keeps the other cases waiting for long.
  const auto jobs =
      static_cast<double>(launch.has_machine || program.runs_whole ? 1 : allowance.idle_jobs);
  const double filled = std::min(all / jobs, worth_a_start);
  const double most = launch.method >= Method::after_others
                          ? all
                          : std::max(filled, std::min(due / jobs, tuning::longest_launch));
  double seconds = 0;
  std::set<std::size_t> points;
  const auto add = [&](const Claim& claim) {
    seconds += launch.cases.emplace(claim.index, claim.purpose).second ? claim.cost : 0;
    points.insert(program.cases[claim.index].point);
  };
  for (const Claim& claim : claims) {
    // The first slow result of a case ends its launch, before the quick ones have had their turn.
    if (launch.method == Method::brief && !program.runs_whole &&
        first.cost <= tuning::slow_launch && claim.cost > tuning::slow_launch &&
        program.cases[claim.index].cost == 0)
      continue;
    const double room = std::min(is_due(claim) ? most : filled, allowance.seconds_left);
    if (&claim == &first || seconds + claim.cost <= room * (1 + 1e-9)) add(claim);
  }
  for (const Claim& claim : claims) {
    const bool shares_set_up = points.contains(program.cases[claim.index].point);
    if (shares_set_up && claim.cost < tuning::slow_launch) add(claim);
  }
  return seconds;
}

/// A run of a part gives a sample of each of its cases, due or not.
void complete_parts(NextLaunch& launch, const ProgramStanding& program, double patience) {
  std::set<std::size_t> parts;
  for (const auto& [index, purpose] : launch.cases) parts.insert(program.cases[index].part);
  for (std::size_t index = 0; index != program.cases.size(); ++index) {
    const Standing& standing = program.cases[index];
    if (standing.can_run && wants_samples(standing, patience) && parts.contains(standing.part))
      launch.cases[index] = Purpose::sample;
  }
}

Proposal propose(NextLaunch launch, std::vector<Claim> claims, const ProgramStanding& program,
                 const std::vector<double>& costs, const Allowance& allowance) {
  std::ranges::stable_sort(claims, {}, &Claim::rank);
  const Claim& first = claims.front();
  const double seconds = add_claims(launch, claims, program, allowance);
  // To get the machine, this job would have to wait for the others.
  const bool waits = launch.has_machine && allowance.idle_jobs < allowance.jobs;
  double overhead = program.start_seconds + (waits ? tuning::longest_launch : 0);
  if (program.runs_whole) {
    complete_parts(launch, program, allowance.patience);
  } else if (!program.is_sliced) {
    // A case may be slow only because of an earlier one, which then must not drop out of its
    // launches.
    overhead += add_company(launch, program, costs,
                            launch.method >= Method::after_others
                                ? allowance.seconds_left / 2
                                : std::min(tuning::company_seconds, seconds / 2));
  }
  const auto served = std::ranges::count_if(
      launch.cases, [](const auto& entry) { return entry.second != Purpose::company; });
  return {std::move(launch), first.rank + overhead / static_cast<double>(served) / first.weight};
}

}  // namespace

double ProgramStanding::seconds_of(Method method, std::size_t launched) const {
  if (runs_whole) {
    return std::clamp(start_seconds / 2 / static_cast<double>(launched), tuning::harness_case,
                      tuning::longest_harness_case);
  }
  if (method == Method::at_full_length) return std::max(long_seconds, tuning::full_loop);
  return method == Method::brief && !is_sliced ? tuning::brief_loop : long_seconds;
}

bool is_timed_as_company(const Standing& standing, Method method) {
  return method == Method::in_full_run && !standing.need.is_screen;
}

bool wants_samples(const Standing& standing, double patience) {
  const Urgency urgency = standing.need.urgency;
  if (standing.need.contrasts == Contrasts::none || standing.launches >= tuning::most_launches)
    return false;
  const double had = standing.spent + standing.waited;
  if (urgency == Urgency::suspect) {
    return had < patience * tuning::suspect_patience ||
           standing.launches < tuning::suspect_launches;
  }
  return urgency == Urgency::alarm || had < patience ||
         standing.launches < tuning::patient_launches;
}

std::optional<NextLaunch> next_launch(std::span<const ProgramStanding* const> programs,
                                      const Allowance& allowance) {
  std::optional<Proposal> best;
  const double for_optional = left_for_optional(programs);
  for (std::size_t k = 0; k != programs.size() && allowance.seconds_left > 0; ++k) {
    const std::vector<double> costs = expected_costs(*programs[k]);
    for (auto& [kind, claims] : claims_of(*programs[k], costs, allowance, for_optional)) {
      Proposal proposal =
          propose({k, kind.first, kind.second}, std::move(claims), *programs[k], costs, allowance);
      if (!best || proposal.rank < best->rank) best = std::move(proposal);
    }
  }
  return best ? std::optional(std::move(best->launch)) : std::nullopt;
}

}  // namespace tare::sampling
