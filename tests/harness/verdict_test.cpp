#include <gtest/gtest.h>

#include <algorithm>

#include "tests/harness/fake_suite.hpp"

namespace tare::testing {
namespace {

judge::Policy against(const Baseline& baseline) { return {.baselines = {baseline}}; }

long count(const std::vector<Case>& cases, Verdict verdict) {
  return std::count_if(cases.begin(), cases.end(), [&](const Case& item) {
    return !item.info.reference && item.verdict() == verdict;
  });
}

TEST(Verdicts, AnUnchangedSuiteRaisesNoAlarmAndIsDecidedInFewLaunches) {
  FakeSuite suite(50);
  const judge::Policy policy = with_budget({suite.baseline()});
  for (int run = 0; run != 20; ++run) {
    for (const Case& item : suite.run(policy)) {
      ASSERT_TRUE(item.info.reference || is_cleared(item));
      EXPECT_LE(item.head.time_samples.size(), 16U);
    }
  }
}

TEST(Verdicts, CasesExactlyAtTheirBudgetKeepTheSuitesFalseAlarmRate) {
  int alarmed = 0;
  for (unsigned seed = 0; seed != 100; ++seed) {
    FakeSuite suite(10, seed);
    suite.set_up_seconds = 0.1;  // Or each would get all the launches that there are.
    for (auto& variant : suite.variants) variant.overhead = 1.05;
    alarmed += count(suite.run(with_budget()), Verdict::over_budget) != 0 ? 1 : 0;
  }
  EXPECT_LE(alarmed, 2);
}

TEST(Verdicts, ThreePercentOverBudgetIsCaughtAndOnlySuspectsAreSampledOn) {
  for (unsigned seed = 0; seed != 20; ++seed) {
    FakeSuite suite(20, seed);
    suite.variants[3].overhead = 1.08;
    const auto cases = suite.run(with_budget());
    ASSERT_EQ(cases[7].verdict(), Verdict::over_budget);
    EXPECT_GT(cases[7].head.overhead.value().low, 1.05);
    EXPECT_EQ(count(cases, Verdict::fresh), 19);
    EXPECT_LT(cases[1].head.overhead_samples.size(), cases[7].head.overhead_samples.size());
  }
}

TEST(Verdicts, ABadCalibrationOfAnyLengthDoesNotBiasTheRun) {
  for (int stalls = 0; stalls != 20; ++stalls) {
    FakeSuite suite(1, stalls);
    suite.stalls = stalls;
    suite.cold_start = 5e-6;
    EXPECT_NEAR(suite.run(with_budget())[1].head.overhead.value().value, 1, 0.02) << stalls;
  }
}

TEST(Verdicts, TheFirstThatFitsIsGiven) {
  FakeSuite suite(6, 2);
  suite.variants[1].overhead = 1.5;
  suite.variants[5].allocations = 1;
  const judge::Policy policy = with_budget({suite.baseline()});
  suite.variants = {{1.3}, {1.5}, {0.7}, {1, 1}, {1, 0, true}, {1, 0}};
  const auto cases = suite.run(policy);
  EXPECT_EQ(cases[1].verdict(), Verdict::regressed);
  EXPECT_EQ(cases[1].assessment.budget.value().status, BudgetStatus::over);
  EXPECT_NEAR(cases[1].assessment.change.value().ratio.value, 1.3, 0.03);
  EXPECT_EQ(cases[3].verdict(), Verdict::over_budget);
  EXPECT_EQ(cases[5].verdict(), Verdict::improved);
  EXPECT_EQ(cases[7].verdict(), Verdict::regressed);
  EXPECT_TRUE(cases[7].has_note(NoteCode::more_allocations));
  EXPECT_EQ(cases[9].verdict(), Verdict::failed);
  EXPECT_EQ(cases[11].verdict(), Verdict::improved);
}

TEST(Verdicts, NoiseTooLargeToSeeThroughIsInconclusiveAndStops) {
  FakeSuite suite(1);
  suite.launch_noise = 0.5;
  suite.variants[0].overhead = 1.05;
  const Case item = suite.run(with_budget())[1];
  EXPECT_EQ(item.verdict(), Verdict::inconclusive);
  EXPECT_EQ(item.assessment.budget.value().status, BudgetStatus::undecided);
  EXPECT_GE(item.head.overhead_samples.size(), tuning::patient_launches);
  EXPECT_LT(item.head.overhead_samples.size(), tuning::most_launches);
}

TEST(Verdicts, ACaseThatItsBaselineCannotDecideStopsEarlyAndNoOtherDoes) {
  // The baseline's interval is 1 / 1.2 .. 1.2, and the threshold is 10%.
  for (const auto& [overhead, verdict] : {std::pair(0.6, Verdict::improved),
                                          {0.72, Verdict::improved},
                                          {0.85, Verdict::not_slower},
                                          {1.0, Verdict::inconclusive},
                                          {1.2, Verdict::inconclusive},
                                          {1.38, Verdict::regressed},
                                          {1.8, Verdict::regressed}}) {
    for (unsigned seed = 0; seed != 10; ++seed) {
      FakeSuite suite(1, seed);
      Baseline baseline = suite.baseline();
      for (auto& [name, entry] : baseline.cases) {
        if (entry.head.overhead) entry.head.overhead = {1, 1 / 1.2, 1.2};
      }
      suite.variants[0].overhead = overhead;
      const Case item = suite.run(against(baseline))[1];
      ASSERT_EQ(item.verdict(), verdict) << overhead;
      ASSERT_EQ(item.has_note(NoteCode::wide_baseline), verdict == Verdict::inconclusive);
      if (verdict == Verdict::inconclusive || verdict == Verdict::not_slower) {
        EXPECT_LE(item.head.overhead_samples.size(), 2 * usual_launches) << overhead;
      }
    }
  }
}

TEST(Verdicts, TimesFailARunOnlyWhenGated) {
  FakeSuite suite(1);
  judge::Policy policy = against(suite.baseline());
  suite.seconds *= 3;
  const auto cases = suite.run(policy);
  EXPECT_EQ(cases[0].verdict(), Verdict::inconclusive);
  EXPECT_EQ(cases[0].assessment.change.value().basis, Basis::time);
  EXPECT_EQ(cases[1].verdict(), Verdict::unchanged);
  policy.gate_time = true;
  EXPECT_EQ(suite.run(policy)[0].verdict(), Verdict::regressed);
}

TEST(Verdicts, TheUsersThresholdOverridesTheBudgetsAndThoseTheDefault) {
  FakeSuite suite(1);
  judge::Policy policy = against(suite.baseline());
  suite.variants[0].overhead = 1.3;
  policy.rules.emplace_back().terms.threshold = 0.5;
  policy.rules[0].named = {"threshold"};
  EXPECT_EQ(suite.run(policy)[1].verdict(), Verdict::unchanged);
  policy.threshold = 0.2;
  EXPECT_EQ(suite.run(policy)[1].verdict(), Verdict::regressed);
}

TEST(Verdicts, OtherHardwareGatesOnlyAllocationsAndAnotherToolchainEverything) {
  FakeSuite suite(2);
  const judge::Policy policy = against(suite.baseline());
  suite.variants = {{2, 0}, {1, 1}};
  suite.compiler = "gcc 13";
  auto cases = suite.run(policy);
  EXPECT_EQ(count(cases, Verdict::regressed), 2);
  EXPECT_EQ(judge::baseline_note(policy, "fake", cases[0].info.machine).value().code,
            NoteCode::other_toolchain);
  suite.cpu = "another CPU";
  cases = suite.run(policy);
  EXPECT_EQ(cases[1].verdict(), Verdict::fresh);
  EXPECT_EQ(cases[3].verdict(), Verdict::regressed);
  EXPECT_EQ(judge::baseline_note(policy, "fake", cases[0].info.machine).value().code,
            NoteCode::no_baseline);
}

TEST(Verdicts, SameToolchainLetsAnotherCompilerOrOtherFlagsGateOnlyAllocations) {
  FakeSuite suite(2);
  judge::Policy policy = against(suite.baseline());
  policy.same_toolchain = true;
  suite.variants = {{2, 0}, {1, 1}};
  EXPECT_EQ(count(suite.run(policy), Verdict::regressed), 2);
  for (const auto part : {&MachineClass::compiler, &MachineClass::flags}) {
    judge::Policy other = policy;
    other.baselines[0].machine.*part = "another";
    const auto cases = suite.run(other);
    EXPECT_EQ(cases[1].verdict(), Verdict::fresh);
    EXPECT_EQ(cases[3].verdict(), Verdict::regressed);
    EXPECT_EQ(judge::baseline_note(other, "fake", cases[0].info.machine).value().code,
              NoteCode::no_baseline);
  }
}

TEST(Verdicts, ACaseWithANewVersionIsNotCompared) {
  FakeSuite suite(1);
  const judge::Policy policy = against(suite.baseline());
  suite.variants[0] = {9, 9};
  suite.version = 2;
  const Case item = suite.run(policy)[1];
  EXPECT_EQ(item.verdict(), Verdict::fresh);
  EXPECT_TRUE(item.has_note(NoteCode::not_compared));
}

TEST(Verdicts, ACallTooShortForASteadyRatioIsPointedOut) {
  FakeSuite suite(1);
  EXPECT_FALSE(suite.run({})[1].has_note(NoteCode::tiny_call));
  suite.seconds = 1e-9;
  suite.cold_start = 0;
  EXPECT_TRUE(suite.run({})[1].has_note(NoteCode::tiny_call));
}

/// A starred variant with these samples, judged against its budget.
Case judged(const std::vector<double>& times, const std::vector<double>& overheads) {
  Case item;
  item.info.starred = true;
  item.head.time_samples = times;
  item.head.overhead_samples = overheads;
  item.head.summarise();
  item.assessment = judge::assess(item, with_budget());
  return item;
}

TEST(Verdicts, TooFewSamplesDecideNothingAndGiveFiniteBounds) {
  for (const double overhead : {0.5, 100.0}) {
    const Case item = judged({1, 1}, {overhead, 2 * overhead});
    EXPECT_EQ(item.verdict(), Verdict::inconclusive);
    EXPECT_TRUE(item.has_note(NoteCode::few_samples));
    EXPECT_EQ(item.head.overhead, (Estimate{1.5 * overhead, overhead, 2 * overhead}));
  }
}

TEST(Verdicts, AnOverheadThatShowsOnlyWhileTheMachineIsBusyIsNoAlarm) {
  std::vector<double> times(64, 3);
  std::vector<double> overheads(64, 1.15);
  EXPECT_EQ(judged(times, overheads).verdict(), Verdict::over_budget);
  std::fill_n(times.begin(), 3, 2);
  std::fill_n(overheads.begin(), 3, 1.01);
  const Case item = judged(times, overheads);
  EXPECT_EQ(item.verdict(), Verdict::inconclusive);
  EXPECT_TRUE(item.has_note(NoteCode::depends_on_load));
}

Verdict verdict_for(const Case& before, const Case& now, const Limits& limits = {}) {
  Rule rule;
  rule.terms.limits = limits;
  for (const auto& [name, limit] : limits.counts) rule.named.insert(name);
  return judge::assess(now, {.rules = {rule}, .baselines = {{"", "", {}, {{"", before}}}}})
      .verdict.value();
}

TEST(Verdicts, AllocationsThatVaryByCallAreNotComparedExactly) {
  const auto with = [](double count, bool steady) {
    Case item;
    item.info.kernel = true;  // Which has no time to judge.
    item.head.counts["allocations"] = count;
    item.head.counts_vary = !steady;
    return item;
  };
  EXPECT_EQ(verdict_for(with(1000, true), with(1001, true)), Verdict::regressed);
  EXPECT_EQ(verdict_for(with(0.010, false), with(0.011, false)), Verdict::unchanged);
  EXPECT_EQ(verdict_for(with(0, true), with(0.001, false)), Verdict::regressed);
}

TEST(Verdicts, KernelsAreJudgedOnEachOfTheCompilersFigures) {
  const auto with = [](suite::KernelFacts facts) {
    Case item;
    item.info.kernel = true;
    item.head.counts = {{"registers", facts.registers},
                        {"stack", facts.stack},
                        {"spills", facts.spills},
                        {"widest_store", facts.widest_store}};
    return item;
  };
  const Case base = with({26, 0, 0, 16});
  EXPECT_EQ(verdict_for(base, with({32, 0, 0, 16})), Verdict::unchanged);
  EXPECT_EQ(verdict_for(base, with({33, 0, 0, 16})), Verdict::regressed);
  EXPECT_EQ(verdict_for(base, with({26, 8, 0, 16})), Verdict::regressed);
  EXPECT_EQ(verdict_for(base, with({26, 0, 4, 16})), Verdict::regressed);
  EXPECT_EQ(verdict_for(base, with({26, 0, 0, 8})), Verdict::regressed);
  EXPECT_EQ(verdict_for(base, with({16, 0, 0, 16})), Verdict::improved);
  Limits limits;
  limits.counts["widest_store"] = 16;
  EXPECT_EQ(verdict_for(base, base, limits), Verdict::unchanged);
  limits.counts["widest_store"] = 32;
  EXPECT_EQ(verdict_for(base, base, limits), Verdict::over_budget);
}

}  // namespace
}  // namespace tare::testing
