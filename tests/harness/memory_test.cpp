// The verdicts on memory and on a case's own counters.
#include "tests/harness/fake_suite.hpp"

#include <gtest/gtest.h>

namespace tare::testing::memory {
namespace {

Observation holding(Counts counts) {
  Observation seen{.time_samples = std::vector<double>(20, 100)};
  seen.summarise();
  counts.emplace("allocations", 1);
  seen.counts = std::move(counts);
  return seen;
}

Verdict verdict(const Observation& base, const Observation& head, judge::Policy policy = {}) {
  policy.against = judge::Against::paired;
  const Case item{{.suite = "suite", .name = "case"}, head, base, std::vector<double>(20, 1)};
  return judge::assess(item, policy).verdict.value();
}

judge::Policy with_rule(const Terms& terms, const std::string& key) {
  Rule rule;
  rule.terms = terms;
  rule.named = {key};
  return {.rules = {rule}};
}

TEST(Memory, EachAmountHasItsOwnThresholdBudgetAndAcceptance) {
  for (const std::string name : {"allocated_bytes", "peak_bytes", "kept_bytes"}) {
    const std::string other = name == "peak_bytes" ? "allocated_bytes" : "peak_bytes";
    const auto change = [&](double bytes, const judge::Policy& policy = {}) {
      return verdict(holding({{name, 1000}}), holding({{name, bytes}}), policy);
    };
    EXPECT_EQ(change(1090), Verdict::unchanged);
    EXPECT_EQ(change(1110), Verdict::regressed);
    EXPECT_EQ(change(900), Verdict::improved);
    EXPECT_EQ(verdict(holding({}), holding({{name, 1e9}})), Verdict::unchanged);

    for (const std::string& key : {name, other}) {
      Terms terms;
      terms.memory_thresholds = {{key, 0.5}};
      EXPECT_EQ(change(1400, with_rule(terms, key + "_threshold")),
                key == name ? Verdict::unchanged : Verdict::regressed);
      terms.limits.counts = {{key, 1020}};
      EXPECT_EQ(change(1050, with_rule(terms, key)),
                key == name ? Verdict::over_budget : Verdict::unchanged);
    }
    const auto accepting = [](const Counts& limits) {
      return judge::Policy{.accepted = {{.scope = {}, .limits = limits}}};
    };
    EXPECT_EQ(change(5000, accepting({{name, 5000}})), Verdict::unchanged);
    EXPECT_EQ(change(5001, accepting({{name, 5000}})), Verdict::regressed);
    // Released files bound only the number of allocations.
    EXPECT_EQ(change(5000, accepting({{"allocations", 1}})), Verdict::unchanged);
  }
}

/// From the number of a call, the bytes that it allocates.
using Habit = std::function<double(std::uint64_t call, std::mt19937& random)>;

/// A starred variant whose calls allocate so, each side at a pace of its own.
Verdict verdict_on(const Habit& habit, double growth, unsigned seed) {
  FakeSuite base(1, seed);
  FakeSuite head(1, seed + 1000);
  base.bytes_of_call = habit;
  head.bytes_of_call = [&](auto call, auto& random) { return growth * habit(call, random); };
  base.seconds = head.seconds = seed % 2 == 0 ? 20e-6 : 2e-3;
  base.window = head.window = 1e-3;
  return head.against(base, {.threshold = 0.5})[1].verdict().value();
}

TEST(Memory, NoPatternOfAllocationsRaisesAnAlarmByItself) {
  const std::vector<Habit> habits = {
      [](auto call, auto&) { return (call & (call + 1)) == 0 ? 16.0 * (call + 1) : 0; },
      [](auto call, auto&) { return call % 7 == 0 ? 1e6 : 10; },
      [](auto call, auto&) { return 8.0 * call; },
      [](auto, auto& random) { return 1.0 + random() % 10'000; },
      [](auto, auto& random) { return random() % 100 == 0 ? 1e7 : 100; }};
  for (std::size_t k = 0; k != habits.size(); ++k) {
    for (unsigned seed = 0; seed != 20; ++seed)
      ASSERT_TRUE(tare::is_cleared(verdict_on(habits[k], 1, seed))) << k << " with " << seed;
  }
}

TEST(Memory, AHeapThatGrowsInTheSecondCallIsNoCostOfEveryCall) {
  for (const double seconds : {20e-6, 1e-3, 8e-3, 60e-3}) {
    for (unsigned seed = 0; seed != 6; ++seed) {
      FakeSuite base(1, seed);
      FakeSuite head(1, seed + 1000);
      for (FakeSuite* side : {&base, &head}) {
        side->seconds = seconds;
        side->load_step = 0;
        side->bytes_of_call = [](auto, auto&) { return 1e7; };
      }
      // The check makes the first call, and these are counted from the next.
      head.slow_calls[1] = [](double calls) { return calls >= 1 ? 8 : 0; };
      const Case item = (seed % 2 == 0 ? head.run({}, 8) : head.against(base))[1];
      EXPECT_NEAR(item.head.time.value().value / 1e9 / seconds, 1, 0.1) << seconds << ", " << seed;
    }
  }
}

TEST(Memory, GrowthIsCaughtAlsoWhereItVaries) {
  for (unsigned seed = 0; seed != 10; ++seed) {
    EXPECT_EQ(verdict_on([](auto, auto&) { return 1e5; }, 1.2, seed), Verdict::regressed);
    EXPECT_EQ(verdict_on([](auto, auto& random) { return 1e5 + random() % 100'000; }, 10, seed),
              Verdict::regressed);
  }
}

TEST(Memory, GrowthInOnlySomeCallsShowsInThePeak) {
  for (const std::uint64_t period : {2, 3, 4, 8}) {
    const Habit habit = [=](auto call, auto&) { return call % period == 0 ? 1e5 : 0.64; };
    EXPECT_EQ(verdict_on(habit, 100, 0), Verdict::regressed) << period;
  }
}

TEST(Memory, AStrayAllocationHidesNoPeak) {
  Observation base = holding({{"allocated_bytes", 1e7}, {"peak_bytes", 1e5}});
  base.counts_vary = true;
  base.extend_range("allocated_bytes", {1e7, 1e7 + 16});
  Observation head = base;
  head.counts["peak_bytes"] = 1.2e5;
  EXPECT_EQ(verdict(base, head), Verdict::regressed);
}

TEST(Counters, TheDeclaredDirectionIsWorseOnceTheRangesLieApart) {
  const auto counting = [](const std::vector<double>& values, Worse worse,
                           const char* unit = "steps") {
    Observation seen = holding({});
    for (const double value : values) seen.add_counter({"c", value, unit, worse, 0.2});
    return seen;
  };
  using enum suite::detail::Worse;
  for (const double sign : {1, -1}) {
    const Worse larger = sign > 0 ? higher : lower;
    const Worse smaller = sign > 0 ? lower : higher;
    const Observation base = counting({10 * sign}, larger);
    EXPECT_EQ(verdict(base, counting({11.5 * sign}, larger)), Verdict::unchanged);
    EXPECT_EQ(verdict(base, counting({13 * sign}, larger)), Verdict::regressed);
    EXPECT_EQ(verdict(base, counting({13 * sign}, smaller)), Verdict::improved);
    EXPECT_EQ(verdict(base, counting({13 * sign}, neither)), Verdict::unchanged);
    EXPECT_EQ(verdict(base, counting({9 * sign, 50 * sign}, larger)), Verdict::unchanged);
    EXPECT_EQ(verdict(base, counting({13 * sign}, larger, "another unit")), Verdict::unchanged);
  }
}

}  // namespace
}  // namespace tare::testing::memory
