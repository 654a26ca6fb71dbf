// Who gets the next launch. Nothing here runs a program or reads a clock.
#include "sampling/planner.hpp"

#include <gtest/gtest.h>

#include <ranges>

namespace tare::testing::planner {
namespace {

using namespace sampling;

Standing undecided(double cost, Urgency urgency = Urgency::doubt) {
  static std::size_t unique = 0;
  ++unique;
  return {.can_run = true,
          .need = {urgency, Contrasts::change},
          .point = unique,
          .family = unique,
          .size = unique,
          .cost = cost,
          .cost_as_company = cost / 10};
}

std::optional<NextLaunch> next_of(const std::vector<ProgramStanding>& programs,
                                  const Allowance& allowance = {}) {
  std::vector<const ProgramStanding*> pointers;
  pointers.reserve(programs.size());
  for (const ProgramStanding& program : programs) pointers.push_back(&program);
  return next_launch(pointers, allowance);
}

/// Makes launches that take just what they were expected to, and decide nothing.
void play(std::vector<ProgramStanding>& programs, Allowance allowance) {
  while (const auto launch = next_of(programs, allowance)) {
    for (const auto& [index, purpose] : launch->cases) {
      Standing& standing = programs[launch->program].cases[index];
      if (purpose == Purpose::company) continue;
      ++standing.launches;
      standing.spent += standing.cost;
      allowance.seconds_left -= standing.cost;
    }
    ASSERT_GE(allowance.seconds_left, -1e-6);
  }
}

std::vector<ProgramStanding> random_programs(std::mt19937& random) {
  std::vector<ProgramStanding> programs(1 + random() % 4);
  for (ProgramStanding& program : programs) {
    program.is_sliced = random() % 2 == 0;
    while (program.cases.size() < 2 || random() % 8 != 0) {
      const auto urgency = random() % 5 == 0 ? Urgency::suspect : Urgency::doubt;
      program.cases.push_back(undecided(std::array{0.02, 0.1, 2.0}.at(random() % 3), urgency));
    }
  }
  return programs;
}

TEST(Planner, TakesAllUndecidedCasesOfAPartAndNoOthers) {
  std::vector<ProgramStanding> programs = {{.cases = {5, undecided(5)}, .runs_whole = true}};
  std::vector<Standing>& cases = programs[0].cases;
  for (std::size_t k = 0; k != cases.size(); ++k) {
    cases[k].point = k;
    cases[k].part = k == 0 ? 0 : 1;
    cases[k].spent = k == 2 ? 0 : 100;
  }
  cases[3].need = {};
  const std::map<std::size_t, Purpose> wanted = {
      {1, Purpose::sample}, {2, Purpose::sample}, {4, Purpose::sample}};
  EXPECT_EQ(next_of(programs).value().cases, wanted);
}

TEST(Planner, GivesAWholeRunsCasesMoreTimeIfItsStartIsSlow) {
  const ProgramStanding quick{.start_seconds = 0.001, .runs_whole = true};
  const ProgramStanding slow{.start_seconds = 0.8, .runs_whole = true};
  EXPECT_EQ(quick.seconds_of(Method::brief, 8), tuning::harness_case);
  EXPECT_DOUBLE_EQ(slow.seconds_of(Method::brief, 8), 0.05);
  EXPECT_EQ(slow.seconds_of(Method::brief, 1), tuning::longest_harness_case);
}

TEST(Planner, KeepsTheLimitAndGivesNoCaseFarMoreThanAnotherOfItsKind) {
  std::mt19937 random(1);
  for (int trial = 0; trial != 50; ++trial) {
    auto programs = random_programs(random);
    play(programs, {.seconds_left = 30});
    double most = 0;
    double least = INFINITY;
    for (const ProgramStanding& program : programs) {
      for (const Standing& one : program.cases) {
        const double weight = one.need.urgency == Urgency::suspect ? tuning::suspect_weight : 1;
        most = std::max(most, one.spent / weight);
        if (one.launches < tuning::most_launches)
          least = std::min(least, (one.spent + one.cost) / weight);
      }
    }
    // The last seconds go to whichever cases still fit.
    EXPECT_LE(most, tuning::launch_breadth * least + 2) << trial;
  }
}

TEST(Planner, GivesUpOnlyAfterBothTheTimeAndTheLaunchesOfItsPatience) {
  std::mt19937 random(2);
  for (int trial = 0; trial != 20; ++trial) {
    auto programs = random_programs(random);
    play(programs, {.patience = 2});
    for (const ProgramStanding& program : programs) {
      for (const Standing& one : program.cases) {
        const bool is_suspect = one.need.urgency == Urgency::suspect;
        const double by_time = (is_suspect ? 8 : 2) / one.cost;
        EXPECT_NEAR(static_cast<double>(one.launches), std::max(by_time, is_suspect ? 64.0 : 24.0),
                    1.5);
      }
    }
  }
}

TEST(Planner, NeverGivesUpACaseThatWouldFailTheCommand) {
  std::vector<ProgramStanding> programs = {{{undecided(1, Urgency::alarm)}}};
  play(programs, {.patience = 2});
  EXPECT_EQ(programs[0].cases[0].launches, tuning::most_launches);
}

TEST(Planner, TakesASuspectFirstInAnyProgram) {
  for (const std::size_t place : {0, 1}) {
    std::vector<ProgramStanding> programs(2, {{undecided(0.01), undecided(0.01)}, true});
    programs[place].cases.push_back(undecided(0.02, Urgency::suspect));
    const NextLaunch launch = next_of(programs).value();
    EXPECT_EQ(launch.program, place);
    EXPECT_EQ(launch.cases, (std::map<std::size_t, Purpose>{{2, Purpose::sample}}));
  }
}

TEST(Planner, TakesAnUnseenCaseToBeAsSlowAsThoseOfItsSize) {
  std::vector<ProgramStanding> programs = {{{undecided(5), undecided(0.01)}, true}};
  std::vector<Standing>& cases = programs[0].cases;
  for (const std::size_t like : {0, 1}) {
    Standing unseen = undecided(0);
    unseen.family = cases[1].family;
    unseen.size = cases[like].size;
    cases.push_back(unseen);
  }
  const NextLaunch launch = next_of(programs).value();
  EXPECT_TRUE(launch.cases.contains(3) && !launch.cases.contains(2));
}

TEST(Planner, NoCaseThatWouldEndTheLaunchGoesBeforeAnUnseenFamily) {
  for (const double slow : {0.51, 1.0, 3.0, 40.0}) {
    for (const double start : {0.0, 0.2, 10.0}) {
      std::vector<ProgramStanding> programs = {
          {.cases = {undecided(slow), undecided(0), undecided(0)}, .start_seconds = start}};
      programs[0].cases[1].family = programs[0].cases[0].family;
      const NextLaunch launch = next_of(programs).value();
      EXPECT_TRUE(launch.cases.contains(2) && !launch.cases.contains(1)) << slow << ' ' << start;
    }
  }
}

TEST(Planner, OneFullRunChecksAllCasesAndASuspectDoesNotWaitForIt) {
  std::vector<ProgramStanding> programs = {{std::vector(50, undecided(0.01)), false, 0.03}};
  for (Standing& standing : programs[0].cases) standing.check = Method::at_length;
  for (Standing& standing : programs[0].cases) standing.spent = 0.3;
  Standing& settled = programs[0].cases[9];
  settled.spent = 0;
  settled.need = {Urgency::suspect, Contrasts::none};
  EXPECT_EQ(next_of(programs).value().method, Method::at_length);
  settled.need.urgency = Urgency::doubt;
  const NextLaunch full = next_of(programs).value();
  EXPECT_EQ(full.method, Method::in_full_run);
  EXPECT_EQ(std::ranges::count(full.cases | std::views::values, Purpose::check), 50);
}

TEST(Planner, JobsShareTheCasesAndLeaveTheMachineToThoseThatNeedIt) {
  std::mt19937 random(3);
  for (int trial = 0; trial != 200; ++trial) {
    auto programs = random_programs(random);
    for (ProgramStanding& program : programs) {
      for (Standing& standing : program.cases) {
        standing.needs_machine = random() % 4 == 0;
        standing.is_busy = random() % 4 == 0;
      }
    }
    const auto launch = next_of(programs, {.jobs = 2, .idle_jobs = 1 + random() % 2});
    for (const auto& [index, purpose] : launch.value_or(NextLaunch()).cases) {
      const Standing& standing = programs[launch.value().program].cases[index];
      EXPECT_TRUE(launch->has_machine || !standing.needs_machine);
      EXPECT_TRUE(purpose == Purpose::company || !standing.is_busy);
    }
  }
  const std::vector<ProgramStanding> eight = {
      {{undecided(0.01), undecided(0.01), undecided(0.01), undecided(0.01)}, true}};
  EXPECT_EQ(next_of(eight, {.jobs = 2, .idle_jobs = 2}).value().cases.size(), 2U);
}

}  // namespace
}  // namespace tare::testing::planner
