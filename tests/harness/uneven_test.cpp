// Costs that hide in a few calls or in most launches.
#include <gtest/gtest.h>

#include "sampling/slices.hpp"
#include "tests/harness/fake_suite.hpp"

namespace tare::testing::uneven {
namespace {

/// One call in every `period` pays `share` of a call for each of them.
FakeSuite::SlowCalls every(double period, double share = 0.25) {
  return [=](double calls) { return std::floor(calls / period) * period * share; };
}

FakeSuite::SlowCalls from_call(double first, double share) {
  return [=](double calls) { return std::max(0.0, calls - first) * share; };
}

/// With the seconds of a typical call. Each adds a quarter to the first 20 ms of calls.
const std::vector<std::pair<double, FakeSuite::SlowCalls>> ways = {
    {1e-6, every(1000)},
    {1e-6, every(20'000)},
    {1e-4, every(5)},
    {1e-4, every(2)},
    {2e-3, every(10)},
    {1e-6, from_call(10'000, 0.5)},
    {1e-6, from_call(19'000, 5)},
    {1e-6, [](double calls) { return calls > 9000 ? 5000 : 0; }}};

FakeSuite job(std::size_t way, unsigned seed, bool slowed) {
  FakeSuite suite(1, seed);
  suite.seconds = ways[way].first;
  suite.load_step = 0.004;
  if (slowed) suite.slow_calls[1] = ways[way].second;
  return suite;
}

TEST(Uneven, AQuarterMoreInTheMeanIsCaughtHoweverItIsSpread) {
  for (std::size_t way = 0; way != ways.size(); ++way) {
    for (unsigned seed = 0; seed != 6; ++seed) {
      FakeSuite base = job(way, seed, false);
      FakeSuite head = job(way, seed + 100, true);
      EXPECT_EQ(head.run(with_budget())[1].verdict(), Verdict::over_budget) << way;
      // A comparison's window is five times as long as a run's.
      base.seconds = head.seconds *= tuning::full_window / tuning::short_window;
      const auto compared = head.against(base);
      EXPECT_TRUE(is_cleared(compared[0])) << way;
      EXPECT_EQ(compared[1].verdict(), Verdict::regressed) << way;
      EXPECT_EQ(base.against(head)[1].verdict(), Verdict::improved) << way;
    }
  }
}

TEST(Uneven, JobsThatAreEquallyUnevenRaiseNoAlarm) {
  for (std::size_t way = 0; way != ways.size(); ++way) {
    for (unsigned seed = 0; seed != 6; ++seed) {
      FakeSuite base = job(way, seed, true);
      FakeSuite head = job(way, seed + 100, true);
      EXPECT_NE(head.against(base)[1].verdict(), Verdict::regressed) << way;
      head.slow_calls[0] = head.slow_calls[1];
      EXPECT_NE(head.run(with_budget())[1].verdict(), Verdict::over_budget) << way;
    }
  }
}

TEST(Uneven, TheSameCostSpreadEvenlyIsNoChange) {
  FakeSuite base = job(0, 1, false);
  FakeSuite head = job(0, 2, false);
  base.slow_calls[1] = every(2000, 1);
  head.variants[0].overhead = 2;
  const Case item = head.against(base)[1];
  EXPECT_TRUE(item.has_note(NoteCode::uneven));
  EXPECT_NEAR(item.assessment.change.value().ratio.value, 1, 0.1);
}

TEST(Uneven, ALongerWindowSeesRarerCalls) {
  FakeSuite base = job(0, 1, false);
  FakeSuite head = job(0, 2, false);
  head.slow_calls[1] = every(200'000);
  EXPECT_TRUE(is_cleared(head.against(base)[1]));
  head.window = 0.2;
  EXPECT_EQ(head.against(base)[1].verdict(), Verdict::regressed);
}

TEST(Uneven, ACostThatComesOnceInAWindowIsCaughtWhateverTheNoiseOfItsFirstLaunch) {
  for (unsigned seed = 0; seed != 60; ++seed) {
    FakeSuite base = job(0, seed, false);
    FakeSuite head = job(0, seed + 100, false);
    head.slow_calls[1] = every(90'000);
    EXPECT_EQ(head.against(base)[1].verdict(), Verdict::regressed) << seed;
  }
}

TEST(Uneven, AWindowEndsEarlyIfItsCallsAreVerySlow) {
  FakeSuite base = job(0, 1, false);
  FakeSuite head = job(0, 2, false);
  head.slow_calls[1] = every(2500, 1000);
  EXPECT_EQ(head.against(base)[1].verdict(), Verdict::regressed);
  EXPECT_LT(head.most_calls, 10'000) << "a whole window has 23,000";
}

TEST(Uneven, ARunKeepsToTheMeanWhereItsBaselineDid) {
  FakeSuite suite = job(0, 1, true);
  const judge::Policy policy{.baselines = {suite.baseline()}};
  const Case& entry = policy.baselines[0].cases.at("job/n:0/view");
  suite.slow_calls[1] = every(1000, 0.05);
  sampling::Experiment experiment(suite.side(), {}, {});
  experiment.keep_method_of(entry, experiment.suites()[0].head);
  const Case item = workflows::measure(experiment, policy, {}, {}, FakeSuite::context()).cases[1];
  EXPECT_NEAR(item.head.overhead.value().value, 1.05, 0.03);
}

TEST(Uneven, TheCheckEndsWhateverItsLongSamplesShow) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> excess(0, 0.15);
  Case item{.info = {}, .change_samples = {1, 1, 1}};
  item.head.time_samples = {1, 1, 1};
  for (int trial = 0; trial != 600; ++trial) {
    sampling::MethodCheck check;
    for (int tries = 0; check.state() != Check::passed; ++tries) {
      ASSERT_LE(tries, 2 * tuning::most_long_samples);
      if (trial % 2 == 0) {
        check.add({excess(random), random() % 5 == 0}, {}, 0.02);
      } else {
        check.add(tries == 0 ? Method::in_full_run : check.next().value(), {{excess(random), 1}});
        check.weigh(item, {});
      }
    }
  }
}

TEST(Uneven, WindowsOnAWildMachineGiveNoAlarmAndNoError) {
  for (unsigned seed = 0; seed != 4; ++seed) {
    FakeSuite base(10, seed);
    FakeSuite head(10, seed + 100);
    base.load_step = head.load_step = 0.04;
    for (const auto& cases : {head.against(base, with_budget()), head.run(with_budget())}) {
      for (const Case& item : cases) EXPECT_GT(item.verdict(), Verdict::over_budget);
    }
  }
}

TEST(Launches, AHeadThatIsSlowInFourOfFiveIsCaught) {
  for (const double factor : {2.0, 1.3}) {
    int caught = 0;
    for (unsigned seed = 0; seed != 20; ++seed) {
      FakeSuite base(1, seed);
      FakeSuite head(1, seed + 100);
      head.unlucky = factor;
      caught += head.against(base)[1].verdict() == Verdict::regressed ? 1 : 0;
    }
    EXPECT_GE(caught, 19) << factor;
  }
}

TEST(Launches, AllocationsOfOtherThreadsCountOnlyIfEverySliceHasThem) {
  const auto counted = [](const std::vector<std::uint64_t>& others) {
    sampling::Slices slices;
    for (const std::uint64_t calls : others) {
      slices.run([&](auto) { return protocol::Timing{1, 1, {calls + 1, 0, calls, 0}}; }, 1);
    }
    return slices.own_allocations().calls;
  };
  EXPECT_EQ(counted({0, 7, 0}), 3U);
  EXPECT_EQ(counted({2, 2, 2}), 9U);
}

}  // namespace
}  // namespace tare::testing::uneven
