// Verdicts on programs that run their own loops, from a seeded measurer.
#include <gtest/gtest.h>

#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "os/scratch.hpp"
#include "tests/harness/fake_suite.hpp"

namespace tare::testing {
namespace {

/// The head's cost over the base's, by how its launch is run.
struct LoopCase {
  double in_short = 1;
  double in_long = 1;
  double after_any_of_first = 1;   ///< A factor, if case 0 has run in the process.
  double after_long_of_first = 1;  ///< Likewise, if that was in a long loop.
};

class FakeLoops final : public programs::Program {
 public:
  FakeLoops(std::size_t count, unsigned seed) : cases(count), random_(seed) {
    static constexpr programs::Framework fake{.noun = "a fake", .flat_names = true};
    name = "loops";
    framework = &fake;
    for (std::size_t k = 0; k != count; ++k)
      catalog.families.push_back({std::to_string(k), 1, false, {}, {{}}});
  }

  std::unique_ptr<programs::Launch> launch(const os::Invocation*) override { return nullptr; }
  bool is_identical_to(const Program&) const override { return false; }
  std::unique_ptr<programs::Measurer> measurer(Program*) override {
    return std::make_unique<Timer>(*this);
  }

  std::vector<LoopCase> cases;
  double noise = 0.015;
  int long_loops = 0;
  int launches = 0;
  int full_runs = 0;
  double longest_brief = 0;         ///< The seconds of a launch.
  double shortest_long = INFINITY;  ///< The seconds of a loop.
  int first_stalled_launch = 1000;  ///< From then on, each case seems to take long.
  bool is_interrupted_in_long = false;

 private:
  class Timer final : public programs::Measurer {
   public:
    explicit Timer(FakeLoops& program) : program_(program) {}

    void run(const programs::Batch& launch, std::mt19937_64&) override {
      const double started = fake_now;
      const programs::Request& first = launch.requests.front();
      if (launch.is_long && program_.is_interrupted_in_long) throw os::Interrupted();
      const double seconds = ++program_.launches >= program_.first_stalled_launch ? 0.1 : 0.005;
      if (launch.is_long) program_.shortest_long = std::min(program_.shortest_long, launch.seconds);
      const auto is_timed_company = [](const programs::Request& request) {
        return request.is_timed && request.purpose == programs::Purpose::company;
      };
      program_.full_runs += std::ranges::any_of(launch.requests, is_timed_company) ? 1 : 0;
      for (const programs::Request& request : launch.requests) {
        if (!request.is_timed) continue;
        if (seen_.insert(request.family).second) {
          // As with Google Benchmark, a first launch is far quicker, and gives no sample.
          fake_now += seconds / 10;
          if (!launch.take({.index = request.index, .seconds = seconds / 10})) return;
          continue;
        }
        const LoopCase& cost = program_.cases[request.family];
        double ratio = launch.is_long ? cost.in_long : cost.in_short;
        if (first.family == 0) ratio *= cost.after_any_of_first;
        if (first.family == 0 && first.is_timed && launch.is_long)
          ratio *= cost.after_long_of_first;
        // The machine's speed drifts by half, and one launch in twenty is hit on one side.
        const double base = 100 * std::exp(0.15 * program_.normal());
        const double hit = program_.random_() % 20 == 0 ? 10 : 1;
        const double head = base * ratio * std::exp(hit * program_.noise * program_.normal());
        program_.long_loops += launch.is_long ? 1 : 0;
        const double took = seconds + (launch.is_long ? 2 * launch.seconds : 0);
        fake_now += took;
        if (!launch.take({request.index, {{{head}}}, {{{base}}}, took, 0, seconds / 50})) return;
      }
      if (!launch.is_long)
        program_.longest_brief = std::max(program_.longest_brief, fake_now - started);
    }

   private:
    FakeLoops& program_;
    std::set<std::size_t> seen_;
  };

  double normal() { return distribution_(random_); }

  std::mt19937 random_;
  std::normal_distribution<double> distribution_;
};

std::vector<Case> compare_loops(const std::shared_ptr<FakeLoops>& program,
                                const workflows::Context& context = FakeSuite::context()) {
  const programs::Side side{
      .role = "head", .label = "loops", .programs = {program}, .commit = Commit{"c"}};
  workflows::Measuring measuring;
  measuring.seed = 1;
  return workflows::measure({side, side, {}}, {judge::Against::paired}, measuring,
                            {.tells_of_regressions = true}, context)
      .cases;
}

TEST(Loops, UnchangedCasesAreClearedWithAboutOneLongLaunchEach) {
  int long_loops = 0;
  for (unsigned seed = 0; seed != 30; ++seed) {
    const auto program = std::make_shared<FakeLoops>(10, seed);
    for (const Case& item : compare_loops(program)) EXPECT_TRUE(is_cleared(item));
    long_loops += program->long_loops;
  }
  EXPECT_GE(long_loops, 300);
  EXPECT_LT(long_loops, 450);
}

TEST(Loops, TheVerdictIsThatOfAnOrdinaryRun) {
  int right = 0;
  for (unsigned seed = 0; seed != 20; ++seed) {
    const auto program = std::make_shared<FakeLoops>(7, seed);
    program->cases = {{}, {1.06, 1.06}, {1, 1.3}, {2, 1}, {1.3, 0.7}, {1, 1, 1.1}, {1, 1, 1, 2}};
    using enum Verdict;
    const std::array truth = {unchanged, regressed, regressed, unchanged,
                              improved,  regressed, regressed};
    const std::vector<Case> cases = compare_loops(program);
    for (std::size_t k = 0; k != truth.size(); ++k)
      right += (is_cleared(cases[k]) ? unchanged : cases[k].verdict()) == truth.at(k) ? 1 : 0;
    EXPECT_TRUE(cases[3].has_note(NoteCode::uneven));
    EXPECT_TRUE(cases[6].has_note(NoteCode::after_others));
  }
  EXPECT_GE(right, 138);
}

TEST(Loops, ACostThatFollowsAnotherCaseIsFoundWhateverLaunchesThatOneNeeds) {
  for (const LoopCase first : {LoopCase{1, 1.12}, {1, 3}, {3, 1}, {1.06, 1.06}}) {
    for (unsigned seed = 0; seed != 10; ++seed) {
      const auto program = std::make_shared<FakeLoops>(2, seed);
      program->cases = {first, {1, 1, 1, 3}};
      const Case later = compare_loops(program).at(1);
      EXPECT_EQ(later.verdict(), Verdict::regressed);
      EXPECT_TRUE(later.has_note(NoteCode::after_others));
    }
  }
}

TEST(Loops, ASmallEffectOfLongLoopsDoesNotHideALargeOneOfEarlierCases) {
  for (const double in_long : {0.8, 1.15, 2.0}) {
    for (const LoopCase cost : {LoopCase{1, in_long, 1, 10}, {1, in_long, 1, 0.1}}) {
      for (unsigned seed = 0; seed != 5; ++seed) {
        const auto program = std::make_shared<FakeLoops>(2, seed);
        program->cases = {{}, cost};
        const double change = statistics::median(compare_loops(program).at(1).change_samples);
        EXPECT_NEAR(change / in_long / cost.after_long_of_first, 1, 0.1) << in_long << ", " << seed;
      }
    }
  }
}

TEST(Loops, AnEarlierCaseStillRunsAfterABusyMachineMadeItSeemDear) {
  for (int stalled = 2; stalled != 10; ++stalled) {
    const auto program = std::make_shared<FakeLoops>(2, 1);
    program->noise = 0.001;
    program->first_stalled_launch = stalled;
    program->cases = {{}, {1, 1, 1.1}};
    EXPECT_EQ(compare_loops(program).at(1).verdict(), Verdict::regressed) << stalled;
  }
}

TEST(Loops, ALongLoopCoversAWindowWhateverTheNumberOfCases) {
  for (const std::size_t count : {1, 40, 400}) {
    const auto program = std::make_shared<FakeLoops>(count, 1);
    compare_loops(program);
    EXPECT_GT(program->shortest_long, 1.25 * tuning::full_window) << count;
    EXPECT_LE(program->shortest_long, tuning::full_loop) << count;
  }
}

TEST(Loops, ACaseThatGotNoLongLaunchSaysSo) {
  const auto program = std::make_shared<FakeLoops>(3, 1);
  program->is_interrupted_in_long = true;
  for (const Case& item : compare_loops(program))
    EXPECT_TRUE(item.has_note(NoteCode::no_ordinary_run));
}

TEST(Loops, NoiseAloneSeldomCostsALargeProgramAnotherFullRun) {
  int full_runs = 0;
  for (unsigned seed = 0; seed != 5; ++seed) {
    const auto program = std::make_shared<FakeLoops>(400, seed);
    program->noise = 0.01;
    compare_loops(program);
    full_runs += program->full_runs;
  }
  EXPECT_EQ(full_runs, 0);
}

TEST(Loops, TheTimeGrowsWithTheCasesAndASlowerOneIsNamedEarly) {
  const auto compare = [](std::size_t count) {
    const auto program = std::make_shared<FakeLoops>(count, 1);
    program->cases[count - 7] = {1.2, 1.2};
    workflows::Context context = FakeSuite::context();
    const double started = fake_now;
    double named = INFINITY;
    context.hooks.regressed = [&](auto&, auto&) { named = fake_now - started; };
    compare_loops(program, context);
    EXPECT_LT(named, (fake_now - started) / 4) << count;
    return fake_now - started;
  };
  EXPECT_LT(compare(2000), 11 * compare(200));
}

tare::Run written_and_read(const tare::Run& run) {
  const os::ScratchFolder folder;
  os::write_file(folder.path() / "run.json", formats::to_json(run));
  return formats::read_run(folder.path() / "run.json");
}

TEST(Loops, NoLaunchKeepsTheOtherCasesWaitingForLong) {
  const auto program = std::make_shared<FakeLoops>(1500, 1);
  compare_loops(program);
  EXPECT_GT(program->longest_brief, tuning::longest_launch / 4);
  EXPECT_LT(program->longest_brief, 1.5 * tuning::longest_launch);
}

TEST(Loops, ALoneNoisyCaseIsNotGivenUpAfterASecondOrTwo) {
  int caught = 0;
  for (unsigned seed = 0; seed != 10; ++seed) {
    const auto program = std::make_shared<FakeLoops>(1, seed);
    program->cases[0] = {1.05, 1.05};
    program->noise = 0.04;
    program->first_stalled_launch = 0;
    caught += compare_loops(program)[0].verdict() == Verdict::regressed ? 1 : 0;
  }
  EXPECT_GE(caught, 9);
}

TEST(Loops, TheMethodOfACaseOutlivesItsRun) {
  for (std::size_t k = 0; k != method_names.size(); ++k) {
    tare::Run run;
    Case& item = run.cases.emplace_back(Case{{"s", "n"}});
    item.head.method = static_cast<Method>(k);
    item = formats::baseline_entry(item);
    EXPECT_EQ(written_and_read(run).cases.at(0).head.method, item.head.method);
  }
}

TEST(Loops, AFileOfAnEarlierReleaseGivesTheMethodInItsNotes) {
  const auto method_of = [](const Notes& notes) {
    tare::Run run;
    run.cases.push_back({{"s", "n"}, {.notes = notes}});
    return written_and_read(run).cases.at(0).head.method;
  };
  const Note uneven{NoteCode::uneven, ""};
  EXPECT_EQ(method_of({}), Method::brief);
  EXPECT_EQ(method_of({uneven}), Method::at_full_length);
  EXPECT_EQ(method_of({uneven, note(NoteCode::after_others)}), Method::in_full_run);
}

TEST(Loops, AWorseningIsTheInverseOfItsReverseEvenAtZero) {
  for (const Metric& metric : {parse_metric("n:lower"), parse_metric("n:higher")}) {
    for (const double a : {0.0, 1e-9, 3.0}) {
      for (const double b : {0.0, 1e-9, 3.0}) {
        EXPECT_DOUBLE_EQ(metric.worsening(a, b) * metric.worsening(b, a), 1);
        EXPECT_EQ(metric.worsening(a, b) > 1, metric.higher_is_better ? a < b : a > b);
      }
    }
  }
}

}  // namespace
}  // namespace tare::testing
