// What may be concluded from few launches, what may not, and who gets the launches.
#include <gtest/gtest.h>

#include "judge/evidence.hpp"
#include "judge/gate.hpp"
#include "judge/mean_change.hpp"
#include "tests/harness/fake_suite.hpp"

namespace tare::testing::few {
namespace {

Case with_changes(const std::vector<double>& changes, double nanoseconds = 100) {
  Case item{.info = {}, .base = Observation(), .change_samples = changes};
  item.head.time_samples.assign(changes.size(), nanoseconds);
  item.head.summarise();
  item.assessment = judge::assess(item, {judge::Against::paired});
  return item;
}

TEST(PlainChange, IsDecidedInFiveLaunchesInASuiteOfAnySize) {
  for (const std::size_t points : {1U, 200U}) {
    FakeSuite base(points, 1);
    FakeSuite head(points, 2);
    head.variants[0].overhead = 2;
    for (const Case& item :
         {head.against(base)[1], base.against(head)[1], head.run(with_budget())[1]}) {
      EXPECT_EQ(item.head.time_samples.size(), 5U);
      EXPECT_NE(item.verdict(), Verdict::inconclusive);
      EXPECT_FALSE(item.has_note(NoteCode::few_samples));
    }
  }
}

// The worst case for the rule: a case lies at its threshold, one launch in four looks far slower,
// and none looks far faster. The stated rate is then (1/3)^5, or 16.5 in 4,000.
TEST(PlainChange, RaisesFalseAlarmsAtItsStatedRate) {
  std::mt19937 random(1);
  int alarms = 0;
  for (int item = 0; item != 4000; ++item) {
    std::vector<double> changes;
    bool alarm = false;
    // Once the launches that look slower are this far behind, they hardly ever catch up.
    for (int lead = 0; lead > -3 && !alarm;) {
      const bool looks_slower = random() % 4 == 0;
      lead += looks_slower ? 1 : -1;
      changes.push_back(looks_slower ? 2 : 1);
      alarm = lead > 0 && judge::weigh(changes, changes, 1000).strict.low > 1;
    }
    alarms += alarm ? 1 : 0;
  }
  EXPECT_NEAR(alarms, 16.5, 10);
}

TEST(PlainChange, NeedsThatLeadAndNoLaunchAsFarTheOtherWay) {
  EXPECT_EQ(with_changes({2, 2, 2, 2, 1.56}).verdict(), Verdict::regressed);
  EXPECT_EQ(with_changes({2, 2, 2, 2, 1.53}).verdict(), Verdict::inconclusive);
  EXPECT_EQ(with_changes({9, 9, 9, 9, 9, 1}).verdict(), Verdict::inconclusive);
  EXPECT_EQ(with_changes({9, 9, 9, 9, 9, 9, 1}).verdict(), Verdict::regressed);
  EXPECT_EQ(with_changes({9, 9, 9, 9, 9, 9, 0.6}).verdict(), Verdict::inconclusive);
}

TEST(PlainChange, ThatIsNotConfirmedIsNoPassAndNamesTheOption) {
  for (std::size_t launches = 1; launches != 5; ++launches) {
    for (const double change : {1.02, 1.4, 100.0}) {
      tare::Run run;
      run.seconds = 85;
      run.cases = {with_changes(std::vector(8, 1.0)), with_changes(std::vector(launches, change))};
      const Gate gate = judge::gate(run);
      ASSERT_EQ(gate.status, change < 1.03 ? Status::passed : Status::unproven);
      EXPECT_TRUE(gate.passed() || gate.reasons[0].message.find("--max-time") != std::string::npos);
    }
  }
}

TEST(TimeLimit, ACaseThatWasNotReachedSaysSoAndIsNoPass) {
  FakeSuite base(1, 1);
  FakeSuite head(1, 2);
  workflows::Measuring hurried;
  hurried.max_time = 0;
  tare::Run run = workflows::measure({head.side(), base.side("base"), {}}, {judge::Against::paired},
                                     hurried, {}, FakeSuite::context());
  EXPECT_EQ(run.count(NoteCode::out_of_time), 2U);
  EXPECT_EQ(run.count(NoteCode::no_longer_measured), 0U);
  run.cases.push_back(with_changes(std::vector(8, 1.0)));
  EXPECT_EQ(judge::gate(run).reasons.at(0).code, NoteCode::not_reached);
}

TEST(TimeLimit, ThatIsSuggestedFollowsTheUndecidedCasesAndNotTheWorstOne) {
  tare::Run run;
  run.seconds = 60;
  run.cases.assign(9, with_changes(std::vector(4, 1.4)));
  run.cases.push_back(with_changes({1.4}));
  EXPECT_TRUE(judge::gate(run).reasons.at(0).message.ends_with("try --max-time 7m"));
}

TEST(TimeLimit, OfTheDefaultLeavesRoomForSlowStarts) {
  FakeSuite base(1, 1);
  FakeSuite head(1, 2);
  head.variants[0].overhead = 1.2;
  head.start_seconds = 10;
  EXPECT_EQ(head.against(base)[1].verdict(), Verdict::regressed);
}

TEST(TimeLimit, GrowsWithTheSuite) {
  FakeSuite suite(4000);
  suite.set_up_seconds = 0.15;
  const double started = fake_now;
  EXPECT_EQ(std::ranges::count(suite.run({}), Verdict::fresh, &Case::verdict), 8000);
  EXPECT_GT(fake_now - started, tuning::least_time_limit);
}

TEST(TimeLimit, IsKeptAndNamesTheProgramWhoseSetUpUsedItWhileQuickCasesAreDecided) {
  for (const double set_up : {0.6, 1.0, 5.0}) {
    std::array<FakeSuite, 4> suites = {FakeSuite(40, 1), FakeSuite(20, 2), FakeSuite(40, 3),
                                       FakeSuite(20, 4)};
    for (FakeSuite* slow : {&suites[0], &suites[2]}) {
      slow->name = "slow";
      slow->set_up_seconds = set_up;
    }
    suites[1].load = suites[3].load;
    suites[3].variants[7].overhead = 1.2;
    programs::Side base = suites[0].side("base");
    programs::Side head = suites[2].side();
    base.programs.push_back(suites[1].side().programs[0]);
    head.programs.push_back(suites[3].side().programs[0]);
    workflows::Measuring measuring;
    measuring.seed = 1;
    measuring.max_time = 60;
    workflows::Context context = FakeSuite::context();
    const double started = fake_now;
    std::map<std::string, double> told;
    context.hooks.regressed = [&](const CaseInfo& info, auto&) {
      told[info.name] = fake_now - started;
    };
    const tare::Run run = workflows::measure({head, base, {}}, {judge::Against::paired}, measuring,
                                             {.tells_of_regressions = true}, context);
    EXPECT_LE(run.seconds, 60 + 2 * set_up);
    const auto is_quick_and_cleared = [](const Case& item) {
      return item.info.suite != "slow" && is_cleared(item);
    };
    EXPECT_GE(std::ranges::count_if(run.cases, is_quick_and_cleared), 38);
    EXPECT_EQ(told.size(), 1U);
    EXPECT_LT(told.at("job/n:7/view"), 2 * set_up + 10);
    EXPECT_NE(run.notes.at(0).message.find("went to slow"), std::string::npos);
  }
}

TEST(Identical, ProgramsGetAShortScreenThatStillSeesAChangeInTheirData) {
  FakeSuite base(10, 1);
  FakeSuite head(10, 2);
  base.bytes = head.bytes = "the same";
  base.load_step = head.load_step = 0.004;
  head.variants[0].overhead = 1.08;
  std::size_t launches = 0;
  for (const Case& item : head.against(base, with_budget())) {
    const bool slower = item.info.name == "job/n:0/view";
    EXPECT_EQ(item.verdict(), slower ? Verdict::regressed : Verdict::unchanged);
    EXPECT_FALSE(item.has_note(NoteCode::few_samples));
    launches += slower ? 0 : item.change_samples.size();
  }
  EXPECT_LT(launches, 19U * 4);
}

TEST(Identical, ProgramsPassInLittleTimeHoweverManyAndSlowTheirCases) {
  for (const auto& [points, set_up] : {std::pair(20, 2.0), {400, 0.1}}) {
    FakeSuite base(points, 1);
    FakeSuite head(points, 2);
    base.bytes = head.bytes = "the same";
    base.set_up_seconds = head.set_up_seconds = set_up;
    base.launch_noise = head.launch_noise = 0.1;
    const double started = fake_now;
    for (const Case& item : head.against(base, with_budget()))
      EXPECT_EQ(item.verdict(), Verdict::unchanged);
    EXPECT_LT(fake_now - started, 3 * tuning::screens_of_identical);
  }
}

TEST(Untouched, ACaseIsScreenedAndOnlyADifferenceBeyondLayoutIsJudged) {
  const auto assessed = [](std::size_t launches, double change, Touch touch = Touch::untouched) {
    Case item = with_changes(std::vector(launches, change), 1000);
    item.touch = touch;
    item.assessment = judge::assess(item, {judge::Against::paired});
    return item;
  };
  const Case alike = assessed(1, 1.02);
  EXPECT_EQ(alike.verdict(), Verdict::unchanged);
  EXPECT_EQ(alike.assessment.need.contrasts, Contrasts::none);
  for (const double change : {0.55, 1.4, 1.9}) {
    EXPECT_EQ(assessed(1, change).assessment.need.contrasts, Contrasts::change);
    tare::Run run;
    const Case& moved = run.cases.emplace_back(assessed(5, change));
    EXPECT_EQ(moved.verdict(), Verdict::unchanged);
    EXPECT_EQ(moved.assessment.need.contrasts, Contrasts::none);
    EXPECT_TRUE(moved.has_note(NoteCode::layout));
    EXPECT_FALSE(judge::mean_change(run));
    EXPECT_EQ(judge::gate(run).status, Status::passed);
  }
  EXPECT_EQ(assessed(20, 2.1).verdict(), Verdict::regressed);
  EXPECT_EQ(assessed(20, 0.45).verdict(), Verdict::improved);
  EXPECT_EQ(assessed(20, 1.4, Touch::touched).verdict(), Verdict::regressed);

  Case allocates = assessed(20, 1);
  allocates.base->counts["allocations"] = 0;
  allocates.head.counts["allocations"] = 1;
  EXPECT_EQ(judge::assess(allocates, {judge::Against::paired}).verdict, Verdict::regressed);
}

TEST(OptimisedAway, GetsAWarningThatARealGainDoesNot) {
  const auto warned = [](double change, double nanoseconds, double batch = 1) {
    Case item = with_changes(std::vector(20, change), nanoseconds);
    item.head.batch = batch;
    const Assessment result = judge::assess(item, {judge::Against::paired});
    return has_note(result.notes, NoteCode::optimised_away);
  };
  EXPECT_TRUE(warned(0.1, 0.4) && warned(1e-4, 20));
  EXPECT_FALSE(warned(0.1, 50) || warned(1, 0.4) || warned(0.1, 0.4, 1000) || warned(1e-3, 1e4));
}

}  // namespace
}  // namespace tare::testing::few
