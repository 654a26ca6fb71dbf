// Heads that are far slower in only some of their launches.
#include <gtest/gtest.h>

#include "tests/harness/fake_suite.hpp"

namespace tare::testing::odd_launches {
namespace {

/// So many of a side's launches take `factor` times as long.
struct Luck {
  double share = 0;
  double factor = 5;
};

/// Adds launches for as long as the judge asks for them.
Assessment decide(Luck base, Luck head, unsigned seed, double threshold = 0.03) {
  std::mt19937 random(seed);
  const auto time_of = [&](Luck luck) {
    return std::lognormal_distribution(0.0, 0.005)(random) *
           (std::bernoulli_distribution(luck.share)(random) ? luck.factor : 1);
  };
  Case item{.info = {}, .base = Observation()};
  Assessment result;
  do {
    item.change_samples.push_back(item.head.time_samples.emplace_back(time_of(head)) /
                                  time_of(base));
    result = judge::assess(
        item, {.against = judge::Against::paired, .threshold = threshold, .tests = 40});
  } while (result.need.urgency != Urgency::none && item.change_samples.size() < 150);
  return result;
}

int alarms(Luck base, Luck head, unsigned trials, double threshold = 0.03) {
  int count = 0;
  for (unsigned seed = 0; seed != trials; ++seed)
    count += decide(base, head, seed, threshold).verdict == Verdict::regressed ? 1 : 0;
  return count;
}

TEST(OddLaunches, FiveTimesSlowerInThreeOfTenIsCaught19TimesIn20) {
  EXPECT_GE(alarms({}, {0.3}, 400), 380);
  EXPECT_TRUE(has_note(decide({}, {0.4}, 1).notes, NoteCode::odd_launches));
}

TEST(OddLaunches, SidesThatAreAlikeOrABaseThatIsWorseRaiseNoAlarm) {
  for (const Luck luck : {Luck{0.05}, Luck{0.3}, Luck{0.3, 1.6}, Luck{0.5, 20}}) {
    EXPECT_EQ(alarms(luck, luck, 50), 0);
    EXPECT_EQ(alarms(luck, {}, 10), 0);
  }
}

TEST(OddLaunches, TheMeanIsHeldAgainstTheThreshold) {
  EXPECT_EQ(alarms({}, {0.3, 2}, 20, 0.9), 0);
  EXPECT_GE(alarms({}, {0.3, 2}, 20, 0.05), 18);
}

}  // namespace
}  // namespace tare::testing::odd_launches
