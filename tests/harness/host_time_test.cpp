// The time that the host takes to queue a GPU's work, under every kind of judgement.
#include <gtest/gtest.h>

#include "formats/case_json.hpp"
#include "judge/stored.hpp"
#include "report/digest.hpp"
#include "tests/harness/fake_suite.hpp"

namespace tare::testing::host_time {
namespace {

constexpr double launch = 3e-6;

/// A variant whose wrapper adds so many seconds on the host, around so many on the device.
FakeSuite wrapped(double added, double on_device, unsigned seed) {
  FakeSuite suite(1, seed);
  suite.seconds = on_device;
  suite.host_seconds = {launch, launch + added};
  return suite;
}

void expect_regressed_on_the_host(const Case& item) {
  EXPECT_EQ(item.verdict(), Verdict::regressed);
  EXPECT_TRUE(item.assessment.change.value().on_host);
  EXPECT_GT(item.assessment.change.value().ratio.value, 3);
  EXPECT_NE(item.notes().at(0).message.find("on the host"), std::string::npos);
}

TEST(HostTime, ASlowerWrapperRegressesAgainstABuildABaselineAndAFileHoweverLongTheKernel) {
  unsigned seed = 0;
  for (const double on_device : {5e-6, 400e-6, 20e-3}) {
    for (const double added : {20e-6, 500e-6}) {
      FakeSuite base = wrapped(0, on_device, ++seed);
      FakeSuite head = wrapped(added, on_device, ++seed);
      const auto paired = head.against(base);
      EXPECT_TRUE(is_cleared(paired[0]));
      expect_regressed_on_the_host(paired[1]);
      expect_regressed_on_the_host(head.run({.baselines = {base.baseline()}})[1]);
      tare::Run before;
      tare::Run after;
      before.cases = base.run({}, 20);
      after.cases = head.run({}, 20);
      expect_regressed_on_the_host(judge::compare_stored(before, after, {})[1]);
      EXPECT_EQ(base.against(head)[1].verdict(), Verdict::improved);
    }
  }
}

TEST(HostTime, TheDriversOwnNoiseRaisesNoAlarmAndLeavesNothingUndecided) {
  for (unsigned seed = 0; seed != 40; ++seed) {
    FakeSuite base = wrapped(0, 5e-6, 2 * seed);
    FakeSuite head = wrapped(0.5e-6, 5e-6, 2 * seed + 1);
    for (const Case& item : head.against(base, with_budget())) {
      EXPECT_TRUE(is_cleared(item)) << seed;
      EXPECT_FALSE(item.assessment.change.value().on_host) << seed;
    }
  }
}

TEST(HostTime, ABudgetLimitsBothTimesTogether) {
  const auto judged = [](double added) { return wrapped(added, 400e-6, 1).run(with_budget())[1]; };
  EXPECT_EQ(judged(5e-6).verdict(), Verdict::fresh);
  const Case over = judged(100e-6);
  EXPECT_EQ(over.verdict(), Verdict::over_budget);
  EXPECT_TRUE(over.has_note(NoteCode::host_over_budget));
  EXPECT_NEAR(over.head.overhead.value().value, 1, 0.03);
}

TEST(HostTime, ASlowerDeviceIsNotPutDownToTheHost) {
  FakeSuite base = wrapped(0, 400e-6, 1);
  FakeSuite head = wrapped(0, 800e-6, 2);
  const Change change = head.against(base)[1].assessment.change.value();
  EXPECT_FALSE(change.on_host);
  EXPECT_NEAR(change.ratio.value, 2, 0.1);
}

TEST(HostTime, AnAcceptanceCoversIt) {
  FakeSuite base = wrapped(0, 400e-6, 1);
  FakeSuite head = wrapped(30e-6, 400e-6, 2);
  const Case item = head.against(base, {.accepted = {{.scope = {}, .ratio = 30}}})[1];
  EXPECT_EQ(item.verdict(), Verdict::unchanged);
  EXPECT_TRUE(item.has_note(NoteCode::accepted));
}

TEST(HostTime, ABaselineThatLacksItStillServes) {
  FakeSuite suite = wrapped(0, 400e-6, 1);
  Baseline earlier = suite.baseline();
  for (auto& [name, entry] : earlier.cases) entry.head.host = {};
  EXPECT_EQ(suite.run({.baselines = {earlier}})[1].verdict(), Verdict::unchanged);
}

TEST(HostTime, FilesKeepItAndTablesShowBoth) {
  FakeSuite base = wrapped(0, 400e-6, 1);
  FakeSuite head = wrapped(500e-6, 400e-6, 2);
  tare::Run run;
  run.cases = head.against(base);
  const formats::Json json = formats::encode_case(run.cases[1], run);
  const Case read = formats::read_case(formats::Fields(json, "file"), run);
  EXPECT_EQ(read.head.host, run.cases[1].head.host);
  EXPECT_EQ(read.base.value().host, run.cases[1].base.value().host);
  EXPECT_EQ(read.assessment, run.cases[1].assessment);

  const report::Line line = report::digest(run).at(0);
  EXPECT_TRUE(line.change.ends_with("x on the host")) << line.change;
  EXPECT_NE(line.host.find(" us -> "), std::string::npos) << line.host;
  EXPECT_TRUE(line.time.ends_with(" us")) << line.time;
}

}  // namespace
}  // namespace tare::testing::host_time
