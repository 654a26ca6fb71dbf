// What must not pass, and what must not be blamed on the user.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <boost/random/lognormal_distribution.hpp>

#include <random>

#include "formats/benchmark_file.hpp"
#include "judge/assess.hpp"
#include "judge/gate.hpp"
#include "judge/history.hpp"
#include "judge/stored.hpp"
#include "os/files.hpp"
#include "programs/google_benchmark/names.hpp"

namespace tare::testing::not_shown {
namespace {

const MachineClass machine_a{"A", "", "", ""};

Case timed(const std::string& name, double nanoseconds) {
  Case item{{.suite = "s", .name = name, .reference = true, .alone = true, .machine = machine_a}};
  for (int k = 0; k != 10; ++k) item.head.time_samples.push_back(nanoseconds * (1 + k * 1e-4));
  item.head.summarise();
  return item;
}

tare::Run run_of(std::vector<Case> cases) {
  tare::Run run;
  run.cases = std::move(cases);
  return run;
}

tare::Run compared(const tare::Run& base, const tare::Run& head, const judge::Policy& policy = {}) {
  tare::Run result = run_of(judge::compare_stored(base, head, policy));
  result.gate = judge::gate(result);
  return result;
}

TEST(Paired, NoIntervalBeyondTheThresholdPasses) {
  std::mt19937 random(1);
  int beyond = 0;
  for (int trial = 0; trial != 2000; ++trial) {
    std::lognormal_distribution<double> change((trial % 40) * 0.01, 0.02);
    Case cleared = timed("cleared", 100);
    cleared.assessment.verdict = Verdict::unchanged;
    Case item = timed("a", 100);
    item.base = item.head;
    item.head.time_samples.resize(1 + random() % 25, 100);
    while (item.change_samples.size() != item.head.time_samples.size())
      item.change_samples.push_back(change(random));
    item.assessment = judge::assess(item, {.against = judge::Against::paired, .tests = 400});
    const bool is_beyond = item.assessment.change->ratio.low > 1.03;
    beyond += is_beyond && item.verdict() == Verdict::inconclusive;
    ASSERT_EQ(judge::gate(run_of({cleared, item})).passed(), !is_beyond) << trial;
  }
  EXPECT_GT(beyond, 100);
}

TEST(Baseline, ACaseWithoutVariantsDoesNotPassAtOneAndAHalfTimesItsTime) {
  for (const double ratio : {0.1, 1.0, 1.4, 1.6, 10.0}) {
    const judge::Policy policy{
        .against = judge::Against::baseline,
        .baselines = {{"", "s", machine_a, {{"a", timed("a", 100)}, {"b", timed("b", 100)}}}}};
    tare::Run run = run_of({timed("a", 100 * ratio), timed("b", 100)});
    judge::assess_all(run.cases, policy);
    EXPECT_EQ(judge::gate(run).status, ratio > 1.5 ? Status::unproven : Status::passed) << ratio;
  }
}

TEST(Skips, FailUnlessTheyAreAcceptedOrTheMachineLacksSomething) {
  const tare::Run base = run_of({timed("a", 1), timed("b", 1)});
  for (const NoteCode why :
       {NoteCode::skip, NoteCode::no_metric, NoteCode::no_gpu, NoteCode::too_few_cores}) {
    tare::Run head = base;
    head.cases[0].head = {Outcome::skipped, {{why, "why"}}};
    const bool is_lost = why == NoteCode::skip || why == NoteCode::no_metric;
    EXPECT_EQ(compared(base, head).gate->status, is_lost ? Status::unproven : Status::passed);
    EXPECT_TRUE(
        compared(base, head, {.accepted = {{.scope = {}, .removed = true}}}).gate->passed());
    EXPECT_TRUE(compared(head, head).gate->passed());
  }
}

TEST(Suffixes, OfHowACaseIsRunLeaveItTheSameCase) {
  const auto are_one = [](const std::string& before, const std::string& now) {
    return compared(run_of({timed(before, 1)}), run_of({timed(now, 3)}))
               .count(Verdict::regressed) == 1;
  };
  for (const std::string suffix : {"/real_time", "/min_time:2.000", "/iterations:9/repeats:3",
                                   "/process_time/real_time", "/threads:1"}) {
    EXPECT_TRUE(are_one("a/8", "a/8" + suffix) && are_one("a/8" + suffix, "a/8")) << suffix;
  }
  EXPECT_TRUE(are_one("a/threads:2", "a/real_time/threads:2"));
  for (const char* other : {"a/8/manual_time", "a/8/threads:2", "a/8/8", "a/real_time/8"})
    EXPECT_FALSE(are_one("a/8", other)) << other;
  EXPECT_FALSE(are_one("a/iterations:10", "a/iterations:30"));
  const tare::Run both = run_of({timed("a", 1), timed("a/real_time", 3)});
  EXPECT_EQ(compared(run_of({timed("a", 1)}), both).count(Verdict::fresh), 1U);
}

TEST(TwoFiles, ThatMovedAsAnotherMachineWouldAreUnprovenAndOneDoubledCaseIsNot) {
  std::mt19937 random(2);
  for (int trial = 0; trial != 100; ++trial) {
    const auto file = [&](double level, double scatter) {
      std::vector<Case> cases;
      std::lognormal_distribution<double> factor(0, scatter);
      for (int k = 0; k != 24 + trial; ++k)
        cases.push_back(timed(std::to_string(k), level * factor(random)));
      return run_of(cases);
    };
    const tare::Run base = file(100, 0.005);
    for (const tare::Run& other : {file(150, 0.1), file(110, 0.2)}) {
      EXPECT_EQ(compared(base, other).gate->reasons.at(0).code, NoteCode::machine_changed);
      EXPECT_EQ(compared(base, other, {.gate_time = true}).gate->status, Status::regression);
    }
    tare::Run doubled = file(100, 0.02);
    doubled.cases[0] = timed("0", 200);
    EXPECT_EQ(compared(base, doubled).gate->status, Status::regression);
    EXPECT_EQ(compared(base, file(1000, 0.1)).gate->status, Status::regression);
  }
}

/// What a release writes for 4 threads that each take `work` ns for an iteration of one item.
tare::Run threaded(int release, double work, const Metric& metric, bool by_real_time) {
  const char* const versions[] = {"", R"("library_version": "v1.8.5")",
                                  R"("library_version": "v1.9.0")",
                                  R"("library_version": "1.9.5-3-gabc")"};
  const double seconds = work / (release == 3 || (release < 2 && by_real_time) ? 4 : 1);
  const std::string text = fmt::format(
      R"({{"context": {{{}}}, "benchmarks": [{{"name": "a{}/threads:4", "threads": 4,
          "real_time": {}, "cpu_time": {}, "items_per_second": {}}}]}})",
      versions[release], by_real_time ? "/real_time" : "", work / (release < 2 ? 4 : 1), work,
      1e9 / seconds);
  return formats::parse_benchmark_json(text, "", metric).value();
}

TEST(Releases, OfGoogleBenchmarkAreComparedInOneMeaning) {
  for (const char* name : {"real_time", "cpu_time", "items_per_second"}) {
    const Metric metric = parse_metric(name);
    for (int k = 0; k != 32; ++k) {
      const auto [before, now, by_real_time] = std::tuple(k % 4, k / 4 % 4, k >= 16);
      const tare::Run result = compared(threaded(before, 100, metric, by_real_time),
                                        threaded(now, 200, metric, by_real_time));
      EXPECT_NEAR(result.cases[0].assessment.change->ratio.value, 2, 1e-3) << name << k;

      judge::RunCollection runs;
      for (int run = 0; run != 12; ++run)
        runs.add("", threaded(run < 6 ? before : now, 100, metric, by_real_time));
      EXPECT_TRUE(runs.judged({}, {}, metric).findings.empty()) << name << k;
    }
  }
}

TEST(Names, DeclareThreadsOnlyAtTheirEnd) {
  EXPECT_TRUE(programs::traits_of("a/threads:8/threads:2").declares_threads);
  for (const char* name : {"a/threads:2/n:8", "a/threads:2/real_time", "a/threads:2/threads:1"})
    EXPECT_FALSE(programs::traits_of(name).declares_threads) << name;
  EXPECT_FALSE(programs::traits_of("a/threads:2", true).declares_threads);
}

/// Two cases with 2% noise. `change` edits the first in each run.
History history_of(int count, unsigned seed, const std::function<void(int, Case&)>& change) {
  std::mt19937 random(seed);
  boost::random::lognormal_distribution<double> noise(0, 0.02);  // The same with every library.
  judge::RunCollection runs;
  for (int k = 0; k != count; ++k) {
    tare::Run run = run_of({timed("a", 100 * noise(random)), timed("b", 100 * noise(random))});
    run.commit = fmt::format("commit-{}", k);
    change(k, run.cases[0]);
    runs.add("", run);
  }
  History history = runs.judged({}, {judge::Against::history}, {});
  history.standing.gate = judge::gate(history.standing);
  return history;
}

TEST(Histories, ForgetABriefDipAndNotALostGain) {
  for (unsigned seed = 0; seed != 40; ++seed) {
    for (const int length : {5, 8, 20}) {
      const int start = 10 + static_cast<int>(seed);
      const History history = history_of(90, seed, [&](int k, Case& item) {
        if (start <= k && k < start + length) item.head.time->value *= 0.6;
      });
      EXPECT_EQ(history.standing.gate->passed(), length < 10) << seed << ' ' << length;
    }
  }
}

TEST(Histories, FindWhatIsPlainAtTheirEnd) {
  for (unsigned seed = 0; seed != 300; ++seed) {  // About 1 in 400 has a false alarm.
    const int count = 6 + static_cast<int>(seed % 40);
    const int first = count - 2 - static_cast<int>(seed % 3);
    const auto expect = [&](Status status, const std::function<void(Case&)>& change) {
      const History history = history_of(count, seed, [&](int k, Case& item) {
        if (k >= first) change(item);
      });
      EXPECT_EQ(history.standing.gate->status, status) << seed;
      ASSERT_EQ(history.findings.size(), status == Status::passed ? 0U : 1U) << seed;
      for (const HistoryFinding& finding : history.findings) EXPECT_EQ(finding.first_after, first);
    };
    int turn = 0;
    expect(Status::regression, [&](Case& item) { item.head.time->value *= 10 + 5 * (++turn % 2); });
    expect(Status::unproven, [](Case& item) { item.head = {Outcome::failed}; });
    expect(Status::passed, [](Case& item) { item.info.machine.compiler = "new"; });
    expect(Status::regression, [](Case& item) {
      item.info.machine.compiler = "new";
      item.head.time->value *= 10;
    });
    expect(Status::regression, [](Case& item) {
      item.info.name += "/real_time";
      item.head.time->value *= 10;
    });
  }
  EXPECT_EQ(name_run(0, {{"f", "", ""}}), "run 1 (f)");
}

TEST(Paths, AreTheSystemsOrALibrarysOnlyByWholeParts) {
  for (const char* path : {"/lib/a.so", "/lib64/a.so.1", "/usr/lib/x86_64-linux-gnu/a.so.1.2"})
    EXPECT_TRUE(os::is_system_library(path) && os::is_library_name(path)) << path;
  for (const char* path : {"/libfoo/bench.sort", "/usr/library/a.so/b", "/home/lib/a.solver"})
    EXPECT_FALSE(os::is_system_library(path) || os::is_library_name(path)) << path;
}

TEST(Checksums, AreThoseOfAPublishedCode) {
  EXPECT_EQ(os::checksum("123456789"), "995dc9bbdf1939fa");
}

TEST(Variables, ThatAreListsGetNoEmptyEntry) {
  for (const auto& [before, after] : {std::pair{"", "a"}, {"b", "a:b"}, {"b:", "a:b"}}) {
    os::Invocation invocation{.words = {},
                              .environment = {std::string("GLIBC_TUNABLES=") + before}};
    invocation.prepend("GLIBC_TUNABLES", "a");
    EXPECT_EQ(invocation.environment.back(), std::string("GLIBC_TUNABLES=") + after);
  }
}

}  // namespace
}  // namespace tare::testing::not_shown
