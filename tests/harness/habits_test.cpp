// What is learnt of a Google Benchmark case from the reports of its loops.
#include "programs/google_benchmark/habits.hpp"

#include <gtest/gtest.h>

#include <regex>

namespace tare::testing::habits {
namespace {

using namespace programs;
using protocol::turns::Loop;

const Traits plain{.can_be_steered = true};
const Manner brief{.seconds = 5e-3};

Loop loop_of(double seconds) {
  return {.timed_seconds = seconds, .wall_seconds = seconds, .own_seconds = seconds};
}

/// A loop of one iteration, and then one of as many as it was steered to.
LoopReports steered(double pace, std::int64_t iterations = 5000) {
  const auto count = static_cast<double>(iterations);
  Observation rows{.time = Estimate{pace * 1e9, pace * 1e9, pace * 1e9}};
  return {
      {loop_of(pace), loop_of(pace * count)}, Written{rows, pace, pace, count}, iterations, true};
}

Lesson lesson_of(const Habits& habits, const LoopReports& head, const Manner& manner = brief,
                 const Traits& traits = plain) {
  return learn(habits, std::array{head, steered(1e-6)}, 1e-4, traits, manner, {});
}

Habits known() { return lesson_of({}, steered(1e-6)).habits; }

TEST(Habits, TheFirstLaunchOnlyLearnsAndTheSecondGivesReadings) {
  const Lesson first = lesson_of({}, steered(2e-6));
  EXPECT_TRUE(first.readings.empty());
  EXPECT_EQ(first.habits.paces, (std::array{2e-6, 1e-6}));
  const Lesson second = lesson_of(first.habits, steered(2e-6));
  EXPECT_DOUBLE_EQ(second.readings.at(0).value / second.readings.at(1).value, 2);
}

TEST(Habits, TimeWithoutACoreIsLeftOutUnlessTheCaseChoseToWait) {
  LoopReports head = steered(1e-6);
  head.written->real_seconds = 1.5e-6;
  head.written->of_metric.time = {1500, 1500, 1500};
  Manner apart = brief;
  apart.may_take_turns = false;
  EXPECT_DOUBLE_EQ(lesson_of(known(), head, apart).readings.at(0).value, 1000);
  EXPECT_DOUBLE_EQ(lesson_of(known(), head, apart, {.has_manual_time = true}).readings.at(0).value,
                   1500);
  head.loops[1].waits = 1;
  EXPECT_DOUBLE_EQ(lesson_of(known(), head, apart).readings.at(0).value, 1500);
}

TEST(Habits, WaitsAndThreadsSpoilTurnsAndOneSightingCostsOnlyTwoLaunches) {
  for (const bool by_threads : {false, true}) {
    LoopReports head = steered(1e-6);
    head.loops[1].waits = by_threads ? 0 : 3;
    head.loops[1].other_seconds = by_threads ? 4e-3 : 0;
    Lesson lesson = lesson_of(known(), head);
    EXPECT_TRUE(lesson.readings.empty());
    EXPECT_EQ(lesson_of(lesson.habits, head).readings.size(), 2U) << "now without turns";
    for (const bool takes_turns : {false, false, true}) {
      EXPECT_EQ(only_computes(lesson.habits, plain, brief), takes_turns);
      lesson = lesson_of(lesson.habits, steered(1e-6));
    }
  }
}

TEST(Habits, AWaitInALongLoopLeavesBriefOnesTheirTurns) {
  const Manner at_length{.seconds = 5e-3, .is_long = true};
  LoopReports head = steered(1e-6);
  head.loops[1].waits = 1;
  const Habits habits = lesson_of(known(), head, at_length).habits;
  EXPECT_TRUE(only_computes(habits, plain, brief));
  EXPECT_FALSE(only_computes(habits, plain, at_length));
}

TEST(Habits, OnlyAShortLoopThatLostItsCoreWasEndedByAStall) {
  const auto gives_readings = [](double own, double wall) {
    LoopReports head = steered(own * brief.least_seconds() / 100, 100);
    head.written->real_seconds = wall * brief.least_seconds() / 100;
    const Lesson lesson = lesson_of(known(), head);
    EXPECT_EQ(lesson.habits.spoilt_launches, 0);
    return !lesson.readings.empty();
  };
  EXPECT_FALSE(gives_readings(0.2, 5));
  EXPECT_FALSE(gives_readings(0.9, 50));
  EXPECT_TRUE(gives_readings(0.2, 0.2)) << "a loop of fixed iterations";
  EXPECT_TRUE(gives_readings(2, 9)) << "a whole loop, whose CPU time can be used";
}

TEST(Habits, ALoopWhoseTimeWasClaimedIsNeverAReadingAndLeadsToAWarmUpAndThenToNoSteering) {
  LoopReports head = steered(0.02, 1);
  head.loops.pop_back();
  head.steered_to = 5000;
  Habits habits = known();
  for (int launch = 0; launch != 4; ++launch) {
    EXPECT_TRUE(habits.follows_steering);
    EXPECT_EQ(needs_warm_up(habits, {}, brief), launch >= 2);
    const Lesson lesson = lesson_of(habits, head);
    EXPECT_TRUE(lesson.readings.empty());
    habits = lesson.habits;
  }
  EXPECT_FALSE(habits.follows_steering);
}

TEST(Habits, ACaseThatRunsBatchesIsNotSteered) {
  LoopReports head = steered(1e-6, 8000);
  head.steered_to = 100;
  EXPECT_FALSE(lesson_of({}, head).habits.follows_steering);
}

TEST(Habits, OnlyAFirstIterationThatCouldPassForALoopGetsAWarmUp) {
  for (const double first : {1e-6, 5e-4, 0.05}) {
    LoopReports head = steered(1e-6);
    head.loops.insert(head.loops.begin(), loop_of(first));
    const Habits habits = lesson_of({}, head, {.seconds = 5e-3, .warms_up = true}).habits;
    EXPECT_EQ(habits.slow_start > 0, first > 1e-6);
    EXPECT_EQ(needs_warm_up(habits, {}, brief), first > 5e-3);
    EXPECT_FALSE(needs_warm_up(habits, {}, {.seconds = 0.8, .is_long = true}));
  }
}

TEST(Habits, WhatOnlyTheFirstIterationAllocatesIsNoCountEvenWithoutALoopOfOne) {
  LoopReports head = steered(1e-6);
  head.loops[0].allocations = 5;
  head.loops[1].allocations = 2 * 5000 + 3;
  const Lesson lesson = lesson_of(known(), head);
  EXPECT_EQ(lesson.readings.at(0).counts.at("allocations"), 2);
  head.loops.erase(head.loops.begin());
  head.steered_to = 0;
  EXPECT_EQ(lesson_of(lesson.habits, head).readings.at(0).counts.at("allocations"), 2);
  EXPECT_TRUE(lesson_of(known(), head).readings.at(0).counts_vary);
}

TEST(Habits, LoopsGrowWithTheSetUpAndShrinkWithPauses) {
  Habits habits = known();
  EXPECT_EQ(seconds_for({}, {}, 5e-3, false), tuning::first_loop);
  EXPECT_EQ(seconds_for(habits, {}, 5e-3, false), 5e-3);
  habits.set_up_seconds = 1;
  EXPECT_EQ(seconds_for(habits, {}, 5e-3, false), tuning::longest_brief_loop);
  EXPECT_EQ(seconds_for(habits, {}, 0.1, true), 0.1);
  habits.timed_share = 0.01;
  EXPECT_LE(seconds_for(habits, {}, 0.1, true) / habits.timed_share, 0.4);
}

TEST(Habits, RepetitionsShareALaunchButNoLongOneIsUnderAWindow) {
  const Traits traits = traits_of("case/min_time:2.000/min_warmup_time:0.250/repeats:8");
  EXPECT_EQ(std::tuple(traits.loop_seconds, traits.warm_up_seconds), std::tuple(2, 0.25));
  EXPECT_EQ(seconds_for(known(), traits, 8e-3, false), 1e-3);
  EXPECT_EQ(seconds_for(known(), traits, 0.8, true), 0.2);
}

TEST(Habits, AFirstCallThatAnOrdinaryRunReportsGetsNoWarmUp) {
  EXPECT_TRUE(needs_warm_up({}, plain, brief));
  EXPECT_FALSE(needs_warm_up({}, traits_of("case/iterations:1"), brief));
  for (const double first : {0.4, 0.6}) {
    LoopReports head = steered(1e-6);
    head.loops[0] = loop_of(first);
    EXPECT_EQ(needs_warm_up(lesson_of({}, head).habits, plain, brief), first < 0.5);
  }
}

TEST(Habits, ManualTimeTakesTurnsOnlyIfItComesFromTheSystemsClocks) {
  const Traits manual{.has_manual_time = true};
  const auto lesson = [&](std::int64_t readings, double share_of_loop) {
    LoopReports side = steered(1e-6);
    side.loops[1].clock_readings = readings;
    side.written->real_seconds *= share_of_loop;
    return learn(known(), std::array{side, side}, 1e-4, manual, brief, {});
  };
  EXPECT_TRUE(takes_turns(lesson(10'000, 0.5).habits, manual, brief, 2));
  for (const Lesson& other : {lesson(0, 0.5), lesson(10'000, 2)}) {
    EXPECT_FALSE(takes_turns(other.habits, manual, brief, 2));
    EXPECT_TRUE(other.readings.empty());
  }
}

TEST(Filters, MatchJustTheirNames) {
  std::mt19937 random(1);
  const std::array<std::string, 12> parts = {"a", "b", "/", "1",  ".", "(",
                                             "|", "*", "]", "\\", "é", "è"};
  for (int trial = 0; trial != 100; ++trial) {
    std::map<std::string, bool> is_chosen;
    std::vector<std::string> chosen;
    while (chosen.size() < 1U + trial % 20) {
      std::string name;
      while (name.empty() || random() % 3 != 0) name += parts.at(random() % parts.size());
      if (is_chosen.emplace(name, random() % 2 == 0).first->second) chosen.push_back(name);
    }
    const std::regex filter(exact_filter(chosen), std::regex::extended);
    for (const auto& [name, wanted] : is_chosen) EXPECT_EQ(std::regex_search(name, filter), wanted);
  }
}

}  // namespace
}  // namespace tare::testing::habits
