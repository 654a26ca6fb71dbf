#include <gtest/gtest.h>

#include "judge/bisection.hpp"
#include "judge/calibration.hpp"
#include "judge/evidence.hpp"
#include "tests/harness/fake_suite.hpp"

namespace tare::testing::paired {
namespace {

long with(const std::vector<Case>& cases, Verdict verdict) {
  return std::count_if(cases.begin(), cases.end(),
                       [&](const Case& item) { return item.verdict() == verdict; });
}

/// Beside the fake's preempted slices and drifting load, one launch in five is 30% slower.
std::vector<Case> on_a_hostile_machine(std::size_t cases, unsigned seed, double slowdown) {
  FakeSuite base(cases / 2, 2 * seed);
  FakeSuite head(cases / 2, 2 * seed + 1);
  base.slow_launches = head.slow_launches = 5;
  head.seconds *= slowdown;
  head.cold_start *= slowdown;
  return head.against(base);
}

TEST(Paired, UnchangedSuitesOfAnySizeKeepTheFalseAlarmBudget) {
  for (const auto& [cases, suites] : {std::pair(10U, 100U), {1000U, 2U}}) {
    int alarmed = 0;
    long undecided = 0;
    for (unsigned seed = 0; seed != suites; ++seed) {
      const auto judged = on_a_hostile_machine(cases, seed, 1);
      alarmed += with(judged, Verdict::regressed) != 0 ? 1 : 0;
      undecided += with(judged, Verdict::inconclusive);
    }
    EXPECT_LE(alarmed, suites / 100) << cases;
    EXPECT_LE(undecided, cases * suites / 100) << cases;
  }
}

// The worst that can happen: every case lies exactly at the threshold, so that each launch is a
// fair coin, whatever the noise. This draws the launches' ratios directly, to afford many suites.
TEST(Paired, CasesExactlyAtTheThresholdKeepTheBudgetOverEveryLook) {
  std::mt19937_64 random(1);
  for (const auto& [cases, suites] : {std::pair(10U, 1000), {1000U, 100}}) {
    std::vector<std::optional<std::size_t>> allowed;
    for (std::size_t count = 0; count <= tuning::most_launches; ++count) {
      allowed.push_back(statistics::dissent_allowed(count, judge::strict_error(cases)));
    }
    int alarmed = 0;
    for (int suite = 0; suite != suites; ++suite) {
      bool alarm = false;
      for (unsigned item = 0; item != cases; ++item) {
        for (std::size_t count = 1, dissent = 0; count != allowed.size() && dissent < 30; ++count) {
          dissent += random() % 2;
          alarm = alarm || allowed[count] >= dissent;
        }
      }
      alarmed += alarm ? 1 : 0;
    }
    EXPECT_LE(alarmed, suites / 100) << cases;
  }
}

// Whenever measuring stops, and for whatever reason, the interval must hold. So this looks after
// every launch, and counts a case as cleared if it ever was.
TEST(Paired, ACaseAtItsThresholdIsSeldomClearedAtAnyLookHoweverSkewed) {
  for (const double threshold : {0.005, 0.03, 1.0}) {
    for (const double direction : {-0.02, 0.02}) {
      std::mt19937 random(1);
      int cleared = 0;
      for (int trial = 0; trial != 200; ++trial) {
        Case item{.info = {}, .base = Observation()};
        while (item.change_samples.size() < 40 && !is_cleared(item)) {
          const double noise = std::exponential_distribution(1.0)(random) - std::log(2);
          item.head.time_samples.push_back(1);
          item.change_samples.push_back((1 + threshold) * std::exp(direction * noise));
          item.assessment =
              judge::assess(item, {.against = judge::Against::paired, .threshold = threshold});
        }
        cleared += is_cleared(item) ? 1 : 0;
      }
      EXPECT_LE(cleared, 8) << threshold << ' ' << direction;
    }
  }
}

TEST(Paired, WhatACaseNeedsGoesByItsOwnThreshold) {
  for (const double threshold : {0.005, 0.03, 0.5}) {
    const auto judged = [&](std::vector<double> in_thresholds) {
      Case item{.info = {}, .base = Observation()};
      in_thresholds.resize(tuning::launches_for_odd_ones, in_thresholds[0]);
      for (const double each : in_thresholds) {
        item.head.time_samples.push_back(1);
        item.change_samples.push_back(std::pow(1 + threshold, each));
      }
      const Assessment result = judge::assess(
          item, {.against = judge::Against::paired, .threshold = threshold, .tests = 100});
      return std::pair(result.verdict.value(), result.need.urgency);
    };
    using enum Verdict;
    using enum Urgency;
    EXPECT_EQ(judged({0, 0, 0, 0, 0, 0, -0.9, 0.9}), std::pair(unchanged, none));
    EXPECT_EQ(judged({0, 0, 0, 0, 0, 0, -1.1, 0.9}), std::pair(not_slower, none));
    EXPECT_EQ(judged({-1.1, -1.1, -1.1, -1.1, -1.1, 0, 0, 0}), std::pair(not_slower, none));
    EXPECT_EQ(judged({-1.8, -1.8, -1.8, -1.8, -1.8, 0, 0, 0}), std::pair(not_slower, gain));
    EXPECT_EQ(judged({0, 0, 0, 0, 0, 0, 0, 1.1}), std::pair(inconclusive, doubt));
    EXPECT_GE(judged({1.1, 1.1, 1.1, 1.1, 1.1, 0, 0, 0}).second, suspect);
    EXPECT_EQ(judged(std::vector(8, 1.1)), std::pair(inconclusive, alarm));
  }
}

TEST(Paired, NotSlowerPassesEvenIfInconclusiveWouldFail) {
  Case item{.info = {}, .base = Observation()};
  item.assessment.verdict = Verdict::not_slower;
  tare::Run run;
  run.cases = {item};
  EXPECT_TRUE(judge::gate(run, {.fail_on = {"inconclusive"}}).passed());
}

TEST(Paired, TheTwoTimesGiveTheChange) {
  for (const Case& item : on_a_hostile_machine(20, 1, 1.06)) {
    EXPECT_NEAR(item.head.time.value().value / item.base.value().time.value().value,
                item.assessment.change.value().ratio.value, 1e-3);
  }
}

TEST(Paired, NothingThatTheSamplerDoesGivesOneSideTheCache) {
  FakeSuite base(10, 1);
  FakeSuite head(10, 2);
  head.cache->gain = 0.9;
  const auto cases = head.against(base, with_budget());
  EXPECT_EQ(with(cases, Verdict::improved) + with(cases, Verdict::regressed), 0);
  for (const std::size_t variant : {0, 1}) {
    double favoured = 0;
    double launches = 0;
    for (std::size_t k = variant; k < cases.size(); k += 2) {
      for (std::size_t launch = 0; launch != 8; ++launch, ++launches)
        favoured += cases[k].change_samples[launch] < 1 ? 1 : 0;
    }
    EXPECT_NEAR(favoured / launches, 0.5, 0.2) << variant;
  }
}

TEST(Paired, ALeadInEvensOutTheCacheForCallsOfUpToMilliseconds) {
  for (const double seconds : {1e-6, 1e-4, 2e-3}) {
    FakeSuite base(3, 1);
    FakeSuite head(3, 2);
    base.seconds = head.seconds = seconds;
    base.load_step = head.load_step = 0.004;
    head.cache->gain = 0.8;
    for (const Case& item : head.against(base)) {
      EXPECT_TRUE(is_cleared(item)) << seconds;
      EXPECT_LT(item.change_samples.size(), 30U) << seconds;
    }
  }
}

TEST(Paired, SlowdownsAndSpeedUpsAreCaughtInReferencesToo) {
  for (unsigned seed = 0; seed != 5; ++seed) {
    EXPECT_EQ(with(on_a_hostile_machine(10, seed, 1.06), Verdict::regressed), 10);
    EXPECT_EQ(with(on_a_hostile_machine(10, seed, 0.9), Verdict::improved), 10);
  }
}

TEST(Paired, ABudgetCountsOnlyIfTheBaseKeptIt) {
  judge::Policy policy = with_budget();
  policy.threshold = 0.5;
  FakeSuite base(2, 1);
  FakeSuite head(2, 2);
  base.variants[0].overhead = head.variants[0].overhead = head.variants[1].overhead = 1.2;
  const auto cases = head.against(base, policy);
  EXPECT_EQ(cases[1].verdict(), Verdict::unchanged);
  EXPECT_TRUE(cases[1].has_note(NoteCode::base_over_budget));
  EXPECT_EQ(cases[3].verdict(), Verdict::over_budget);
}

TEST(Paired, NewCasesAndNewVersionsAreMeasuredAlone) {
  FakeSuite base(1, 1);
  FakeSuite head(2, 2);
  head.variants[1].overhead = 1.5;
  const auto cases = head.against(base, with_budget());
  EXPECT_EQ(cases[2].verdict(), Verdict::fresh);
  EXPECT_EQ(cases[3].verdict(), Verdict::over_budget);
  head.version = 2;
  EXPECT_TRUE(head.against(base)[0].has_note(NoteCode::not_compared));
}

TEST(Paired, ACrashOnEitherSideNamesThatSideAndSparesTheRest) {
  for (const bool in_base : {true, false}) {
    FakeSuite base(2, 1);
    FakeSuite head(2, 2);
    (in_base ? base : head).variants[0].crashes = true;
    const auto cases = head.against(base);
    EXPECT_EQ(cases[1].verdict(), Verdict::failed);
    EXPECT_EQ(cases[1].notes().at(0).message, in_base ? "base: boom" : "head: boom");
    EXPECT_EQ(with(cases, Verdict::unchanged) + with(cases, Verdict::not_slower), 3);
  }
}

TEST(Paired, AnAcceptanceCoversItsRatioAndItsAllocationsAndNoMore) {
  FakeSuite base(3, 1);
  FakeSuite head(3, 2);
  head.variants = {{1.2, 1}, {1.6}, {1.0}};
  judge::Policy policy;
  policy.accepted = {{.scope = {std::nullopt, Pattern("view")}, .ratio = 1.3}};
  const auto cases = head.against(base, policy);
  EXPECT_EQ(cases[1].verdict(), Verdict::unchanged);
  EXPECT_TRUE(cases[1].has_note(NoteCode::accepted));
  EXPECT_EQ(cases[3].verdict(), Verdict::regressed);
  EXPECT_FALSE(cases[3].has_note(NoteCode::accepted) || cases[5].has_note(NoteCode::accepted));
}

TEST(Calibration, ANoisyMachineDetectsLessAndResolvesLess) {
  const auto calibrated = [](double noise) {
    std::mt19937 random(1);
    std::lognormal_distribution<double> ratio(0, noise);
    Case item;
    item.base.emplace();
    item.head.time_samples.assign(24, 1);
    std::generate_n(std::back_inserter(item.change_samples), 24, [&] { return ratio(random); });
    Calibration calibration;
    judge::add_round(calibration, {item}, {judge::Against::paired});
    return calibration;
  };
  const Calibration quiet = calibrated(0.002);
  const Calibration noisy = calibrated(0.1);
  EXPECT_EQ(quiet.caught[0], 1U);
  EXPECT_EQ(noisy.caught[0] + quiet.inconclusive + noisy.rounds_with_alarm, 0U);
  EXPECT_LT(quiet.cases[0].smallest.at(0), 0.04);
  EXPECT_GT(noisy.cases[0].smallest.at(0), 0.08);
}

TEST(Calibration, CountsARoundWithAnyAlarmOnce) {
  const auto steady = [](double ratio) {
    Case item;
    item.head.time_samples.assign(24, 1);
    item.change_samples.assign(24, ratio);
    return item;
  };
  Calibration calibration;
  for (const auto& round :
       {std::vector{steady(1), steady(0.8)}, {steady(1.2), steady(1.2), steady(1)}}) {
    judge::add_round(calibration, round, {judge::Against::paired});
  }
  EXPECT_EQ(calibration.rounds, 2U);
  EXPECT_EQ(calibration.rounds_with_alarm, 1U);
}

TEST(Bisection, TheBracketHoldsTheCulpritAndNothingThatCouldBeTested) {
  std::mt19937 random(1);
  for (int trial = 0; trial != 500; ++trial) {
    const std::size_t last = 1 + random() % 40;
    const std::size_t culprit = 1 + random() % last;
    std::vector<bool> broken(last + 1);
    for (std::size_t k = 1; k != last; ++k) broken[k] = trial % 2 == 1 && random() % 4 == 0;
    int probes = 0;
    const judge::Bracket found = judge::bisect({0, last}, [&](std::size_t commit) {
      ++probes;
      return broken[commit]     ? judge::Probe::unknown
             : commit < culprit ? judge::Probe::good
                                : judge::Probe::bad;
    });
    ASSERT_TRUE(found.good < culprit && culprit <= found.bad);
    for (std::size_t k = found.good + 1; k != found.bad; ++k) ASSERT_TRUE(broken[k]);
    ASSERT_TRUE(trial % 2 == 1 || probes <= 6);
  }
}

}  // namespace
}  // namespace tare::testing::paired
