// Each workflow from its request to its result, on fake programs and real files.
#include "workflows/workflows.hpp"

#include <gtest/gtest.h>

#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "tests/harness/fake_suite.hpp"

namespace tare::testing::flows {
namespace {

using namespace workflows;

class Workflows : public ::testing::Test {
 protected:
  Workflows() {
    context_.open_side = [this](const std::string& role, const std::string& label,
                                const auto& sources) {
      if (label.ends_with(".json")) return programs::open_side(role, label, sources);
      return suite(label).side(role, label);
    };
  }

  /// The program that a label opens. It has two points, and so little noise that counts of launches
  /// are the fewest that can be.
  FakeSuite& suite(const std::string& label = "") {
    FakeSuite& found = suites_.try_emplace(label, 2, suites_.size()).first->second;
    found.launch_noise = 0.001;
    found.load_step = 0.002;
    found.load = load_;
    return found;
  }

  Path file(const std::string& name) const { return folder_.path() / name; }

  void write(const char* name, const char* list, const std::string& entries) const {
    os::write_file(file(name), fmt::format(R"({{"format": 1, "{}": [{}]}})", list, entries));
  }
  void budgets(const std::string& rules) const { write("budgets.json", "rules", rules); }
  void accept(const std::string& entries) const { write("accepted.json", "accepted", entries); }

  template <class Request>
  Request request() const {
    Request made;
    made.judging.baselines = folder_.path();
    if constexpr (requires { made.measuring; }) made.measuring.seed = 1;
    if constexpr (requires { made.results; }) made.results = file("results");
    if constexpr (requires { made.base; }) std::tie(made.base, made.head) = std::pair("old", "");
    if constexpr (requires { made.no_causes; }) made.no_causes = true;
    return made;
  }

  tare::Run ran() { return run(request<RunRequest>(), context_); }
  tare::Run compared() { return compare(request<CompareRequest>(), context_); }
  Update updated(UpdateRequest update = {}) {
    update.run = request<RunRequest>();
    update.reason = "why";
    return update_baseline(update, context_);
  }

  /// Of the first variant, against the baseline and against the suite "old", which must agree.
  Case judged_both_ways() {
    Case paired = compared().cases.at(1);
    const Case stored = ran().cases.at(1);
    EXPECT_EQ(stored.verdict(), paired.verdict());
    EXPECT_EQ(stored.has_note(NoteCode::accepted), paired.has_note(NoteCode::accepted));
    return paired;
  }

  os::ScratchFolder folder_;
  std::shared_ptr<double> load_ = std::make_shared<double>(0);
  std::map<std::string, FakeSuite> suites_;
  Context context_ = FakeSuite::context();
};

TEST_F(Workflows, ListingLaunchesNothing) {
  ListRequest listing;
  listing.measuring.selection.filter = Pattern("view");
  EXPECT_EQ(list(listing, context_).size(), 2U);
  EXPECT_EQ(suite().launches, 0);
}

TEST_F(Workflows, ARunIsJudgedAgainstWhatAnUpdateStoredAndStoresItsGate) {
  EXPECT_EQ(updated().edits.begin()->second.size(), 4U);
  EXPECT_EQ(show_baseline(request<ShowRequest>(), context_).at(0).cases.size(), 4U);
  suite().variants = {{1.5}};
  auto asked = request<RunRequest>();
  asked.json = file("run.json");
  const tare::Run result = run(asked, context_);
  EXPECT_EQ(result.count(Verdict::regressed), 1U);
  EXPECT_EQ(result.count(Verdict::missing), 2U);
  EXPECT_EQ(result.gate.value().status, Status::regression);
  EXPECT_EQ(formats::read_run(*asked.json).gate, result.gate);
}

TEST_F(Workflows, AFileThatCannotBeWrittenShowsInTheGateOfTheOther) {
  os::write_file(file("plain"), "");
  for (const bool json_fails : {true, false}) {
    auto asked = request<RunRequest>();
    asked.json = file(json_fails ? "plain/run.json" : "run.json");
    asked.results = file(json_fails ? "results" : "plain/results");
    const tare::Run result = run(asked, context_);
    const Path written =
        json_fails ? std::filesystem::directory_iterator(asked.results)->path() : *asked.json;
    EXPECT_EQ(result.gate.value().status, Status::bad_input);
    EXPECT_EQ(formats::read_run(written).gate, result.gate);
  }
}

TEST_F(Workflows, RunAndCompareAcceptTheSameChanges) {
  updated();
  const std::vector<std::tuple<std::string, FakeSuite::Variant, Verdict>> rows = {
      {R"("ratio": 1.4)", {1.25}, Verdict::unchanged},
      {R"("ratio": 1.4)", {1.6}, Verdict::regressed},
      {R"("ratio": 1.4)", {1, 9}, Verdict::unchanged},
      {R"("ratio": 1.4, "allocations": 2)", {1.25, 2}, Verdict::unchanged},
      {R"("ratio": 1.4, "allocations": 2)", {1, 3}, Verdict::regressed},
      {R"("ratio": 1.4, "allocations": 0)", {1, 1}, Verdict::regressed},
      {R"("allocations": 2)", {1, 2}, Verdict::unchanged},
      {R"("allocations": 2)", {1.25}, Verdict::regressed},
      {R"("registers": 2)", {1, 1}, Verdict::regressed},
      {R"("removed": true)", {1.25}, Verdict::regressed},
      {R"("ratio": 1.4, "suite": "other")", {1.25}, Verdict::regressed}};
  for (const auto& [terms, variant, verdict] : rows) {
    accept(R"({"pattern": "0/view", "reason": "why", )" + terms + "}");
    suite().variants[0] = variant;
    const Case item = judged_both_ways();
    EXPECT_EQ(item.verdict(), verdict) << terms;
    EXPECT_EQ(item.has_note(NoteCode::accepted), verdict == Verdict::unchanged) << terms;
    EXPECT_EQ(item.has_note(NoteCode::more_allocations), variant.allocations != 0) << terms;
  }
}

TEST_F(Workflows, TheLastAcceptanceWinsAndABaselineUpdateSpendsIt) {
  updated();
  accept(
      R"({"pattern": "view", "ratio": 9, "reason": "a"}, {"pattern": "view", "ratio": 1.4, "reason": "b"})");
  suite().variants[0].overhead = 1.6;
  EXPECT_EQ(judged_both_ways().verdict(), Verdict::regressed);
  updated();
  suite().variants[0].overhead = 2;
  EXPECT_EQ(ran().cases[1].verdict(), Verdict::regressed);
  accept(R"({"pattern": "view", "ratio": 1.4, "reason": "once more"})");
  EXPECT_EQ(ran().cases[1].verdict(), Verdict::unchanged);
}

TEST_F(Workflows, AnAcceptedRemovalIsSkippedAndLeavesTheBaseline) {
  updated();
  suite().variants.resize(1);
  accept(R"({"pattern": "n:1", "removed": true, "reason": "why"})");
  EXPECT_EQ(ran().count(Verdict::skipped), 2U);
  EXPECT_EQ(compared().count(Verdict::skipped), 2U);
  updated();
  EXPECT_EQ(ran().cases.size(), 2U);
}

TEST_F(Workflows, EveryCommandTakesItsThresholdFromTheBudgetsUnlessOneIsGiven) {
  updated();
  auto over_time = request<HistoryRequest>();
  for (int day = 0; day != 12; ++day) {
    suite().variants[0].overhead = day < 6 ? 1 : 1.25;
    auto asked = request<RunRequest>();
    asked.json = over_time.inputs.emplace_back(file(fmt::format("{}.json", day)));
    run(asked, context_);
  }
  suite("git:bad").variants[0].overhead = 1.25;
  auto search = request<BisectRequest>();
  auto question = request<ExplainRequest>();
  search.case_name = question.case_name = "0/view";
  auto live = request<CompareRequest>();
  auto stored = request<CompareRequest>();
  std::tie(stored.base, stored.head) = std::pair(over_time.inputs.front(), over_time.inputs.back());
  auto single = request<RunRequest>();

  const auto statuses = [&](std::optional<double> threshold) {
    for (Judging* each : {&over_time.judging, &search.judging, &question.judging, &live.judging,
                          &stored.judging, &single.judging}) {
      each->threshold = threshold;
    }
    return std::vector{run(single, context_).gate->status,
                       compare(live, context_).gate->status,
                       compare(stored, context_).gate->status,
                       explain(question, context_).run.gate->status,
                       bisect(search, {{"good"}, {"bad"}}, context_).gate.status,
                       history(over_time, context_).standing.gate->status};
  };
  EXPECT_EQ(statuses({}), std::vector(6, Status::regression));
  budgets(R"({"pattern": "view", "threshold": "50%"})");
  EXPECT_EQ(statuses({}), std::vector(6, Status::passed));
  EXPECT_EQ(statuses(0.1), std::vector(6, Status::regression));
}

TEST_F(Workflows, ABaseWaivesOnlyTheLimitsThatItIsOverItself) {
  budgets(R"({"overhead": 1.05, "allocations": 0, "threshold": "100%"})");
  accept(R"({"pattern": "", "allocations": 9, "reason": "leaves only the budget"})");
  const std::vector<FakeSuite::Variant> kinds = {{1, 0}, {1, 1}, {1.3, 0}, {1.3, 1}};
  for (const FakeSuite::Variant& base : kinds) {
    for (const FakeSuite::Variant& head : kinds) {
      suite("old").variants[0] = base;
      suite().variants[0] = head;
      const bool newly_over = head.overhead > base.overhead || head.allocations > base.allocations;
      EXPECT_EQ(compared().cases[1].verdict() == Verdict::over_budget, newly_over);
    }
  }
}

// A case that is slower in every launch is flagged as soon as the sign test allows, so its launches
// tell at what error rate it was tested.
TEST_F(Workflows, TheFalseAlarmBudgetIsSplitOverTheCasesAndTheShards) {
  budgets(R"({"overhead": 1.05})");
  for (const int points : {1, 40}) {
    for (const int shards : {1, 16}) {
      suite().variants.assign(points, {});
      suite("old").variants.assign(points, {});
      suite().variants[0].overhead = 1.4;
      auto single = request<RunRequest>();
      auto paired = request<CompareRequest>();
      single.measuring.selection.shard.count = paired.measuring.selection.shard.count = shards;
      EXPECT_EQ(run(single, context_).cases[1].head.time_samples.size(),
                statistics::fewest_samples(0.005 / (points * shards)));
      // Each point has two changes and a budget.
      EXPECT_EQ(compare(paired, context_).cases[1].change_samples.size(),
                statistics::fewest_samples(0.005 / (3 * points * shards)));
    }
  }
}

TEST_F(Workflows, AdoptedBudgetsLeaveRoomForOverheadsThatDriftAndStillCatchADoubling) {
  suite("old").variants = suite().variants = {{1}, {4}};
  UpdateRequest adopting;
  adopting.adopt_budgets = true;
  updated(adopting);
  const auto run_with = [&](double free, double costly) {
    suite().variants = {{free}, {costly}};
    return ran();
  };
  suite().seconds *= 1.3;
  for (const double drifted : {3.3, 4.8}) {
    for (const Case& item : run_with(1, drifted).cases) {
      EXPECT_EQ(item.verdict(), Verdict::unchanged) << item.info.name;
      EXPECT_LE(item.head.time_samples.size(), 12U);
    }
  }
  EXPECT_EQ(run_with(1.25, 8).count(Verdict::regressed), 2U);
  suite().seconds = suite("old").seconds;
  suite().variants[1].overhead = 4.4;
  EXPECT_EQ(compared().cases[3].verdict(), Verdict::regressed);
}

TEST_F(Workflows, MergingGatesTheWhole) {
  budgets(R"({"overhead": 1.05})");
  suite().variants[0].overhead = 3;
  MergeRequest merging;
  for (const int index : {2, 1}) {
    auto asked = request<RunRequest>();
    asked.measuring.selection.shard = {index, 2};
    asked.json = merging.inputs.emplace_back(file(fmt::format("{}.json", index)));
    EXPECT_EQ(run(asked, context_).gate->passed(), index == 2);
  }
  EXPECT_EQ(merge(merging, context_).gate.value().status, Status::regression);
}

TEST_F(Workflows, OnlyNewCasesAreTakenAndNoneWhileABorrowedBaselineRaisesAnAlarm) {
  const auto taken = [&] {
    auto asked = request<RunRequest>();
    asked.json = file("run.json");
    run(asked, context_);
    const Update update = updated({{}, "", asked.json, true});
    EXPECT_TRUE(update.gate.passed());
    return update.edits.empty() ? 0 : update.edits.begin()->second.size();
  };
  EXPECT_EQ(taken(), 4U);
  EXPECT_EQ(taken(), 0U);
  suite().variants = {{3}, {}, {}, {1, 0, true}};
  EXPECT_EQ(taken(), 3U);
  suite().version = 2;
  EXPECT_EQ(taken(), 7U);
  suite().cpu = "another CPU";
  suite().variants[1].allocations = 1;
  EXPECT_EQ(taken(), 0U);
}

TEST_F(Workflows, ABisectionNamesTheCommitOrTheRangeOfSmallSteps) {
  auto search = request<BisectRequest>();
  search.case_name = "0/view";
  const auto suspects = [&](const std::vector<FakeSuite::Variant>& steps) {
    std::vector<Commit> commits;
    for (const FakeSuite::Variant& step : steps) {
      suite("git:" + commits.emplace_back(Commit{std::to_string(commits.size())}).id).variants[0] =
          step;
    }
    std::string ids;
    for (const Commit& commit : bisect(search, commits, context_).suspects) ids += commit.id;
    return ids;
  };
  EXPECT_EQ(suspects({{1}, {1}, {1}, {1.5}, {1.5}}), "3");
  EXPECT_EQ(suspects({{1}, {1}, {1, 1}, {1, 1}, {1, 1}}), "2");
  EXPECT_EQ(suspects({{1}, {1}, {1, 0, true}, {1.5}, {1.5}}), "23");
  EXPECT_EQ(suspects({{1}, {1.02}, {1.04}, {1.06}, {1.08}, {1.1}}), "12345");
  EXPECT_EQ(suspects({{1}, {1.5}, {1}}), "");
}

TEST_F(Workflows, ABisectionGivesIdenticalProgramsOneAnswerAndMeasuresAContradictionAgain) {
  auto search = request<BisectRequest>();
  search.case_name = "0/view";
  std::vector<Commit> commits;
  for (int k = 0; k != 9; ++k) {
    FakeSuite& built = suite("git:" + commits.emplace_back(Commit{std::to_string(k)}).id);
    built.variants[0].overhead = k < 7 ? 1 : 1.4;
  }
  // The first commit to be tried misleads, for as long as it is first measured.
  suite("git:4").variants[0].overhead = 1.4;
  std::string told;
  context_.tell = [&](const std::string& line) {
    suite("git:4").variants[0].overhead = 1;
    told += line + "\n";
  };
  EXPECT_EQ(bisect(search, commits, context_).suspects.at(0).id, "7");
  EXPECT_NE(told.find("4 bad"), std::string::npos);

  // Commit 7 has the same program as those before it, and reads other data.
  for (int k = 0; k != 8; ++k) suite(fmt::format("git:{}", k)).bytes = "the same";
  told.clear();
  EXPECT_EQ(bisect(search, commits, context_).suspects.at(0).id, "7");
  EXPECT_NE(told.find("4 good, as it runs the same code as 0"), std::string::npos);
}

TEST_F(Workflows, ACalibrationCountsEachFalseAlarmAndEachMiss) {
  CalibrateRequest asked;
  asked.measuring.seed = 1;
  asked.rounds = 3;
  asked.threshold = 0.07;
  const Calibration result = calibrate(asked, context_);
  EXPECT_EQ(result.trials, 12U);
  EXPECT_EQ(result.rounds_with_alarm + result.inconclusive, 0U);
  EXPECT_EQ(result.caught, (std::array<std::size_t, 3>{0, 12, 12}));
  suite().variants[0].crashes = true;
  EXPECT_EQ(calibrate(asked, context_).gate.status, Status::unproven);
}

TEST_F(Workflows, ACalibrationOfAnySizeKeepsToItsTimeWithCasesThatAreFullyMeasured) {
  for (const std::size_t points : {10, 20, 100, 400}) {
    suites_.clear();
    suites_.try_emplace("", points);
    suite().set_up_seconds = 0.01;
    CalibrateRequest asked;
    asked.measuring.seed = points;
    const double start = fake_now;
    const Calibration result = calibrate(asked, context_);
    EXPECT_NEAR(fake_now - start, 50, 20) << points;
    EXPECT_EQ(result.cases.size() + result.left_out, 2 * points);
    EXPECT_EQ(result.left_out != 0, points >= 100) << points;
    EXPECT_EQ(result.caught.back(), result.trials) << points;
    asked.measuring.max_time = 5;
    const double restart = fake_now;
    EXPECT_NE(calibrate(asked, context_).trials, 0U) << points;
    EXPECT_LT(fake_now - restart, 6) << points;
  }
}

}  // namespace
}  // namespace tare::testing::flows
