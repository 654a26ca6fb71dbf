#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "formats/benchmark_file.hpp"
#include "judge/stored.hpp"
#include "programs/google_benchmark/names.hpp"
#include "statistics/two_samples.hpp"

namespace tare::testing::unpaired {
namespace {

using ::testing::IsSubstring;

std::string row(const std::string& name, const std::string& time, const std::string& more = "") {
  return fmt::format(R"({{"name": "{}", "real_time": {}{}{}}},)", name, time,
                     more.empty() ? "" : ", ", more);
}

std::string repeated(const std::string& name, const std::vector<double>& times) {
  std::string rows;
  for (const double time : times) rows += row(name, std::to_string(time));
  return rows;
}

std::string file_of(std::string rows) {
  if (!rows.empty()) rows.pop_back();
  return "{\"context\": {},\n\"benchmarks\": [\n" + rows + "]}";
}

Run parsed(const std::string& rows, const Metric& metric = {}) {
  return formats::parse_benchmark_json(file_of(rows), "FILE", metric).value();
}

std::vector<Case> compared(const std::string& base, const std::string& head,
                           std::optional<double> threshold = {}, const Metric& metric = {}) {
  return judge::compare_stored(parsed(base, metric), parsed(head, metric),
                               {.threshold = threshold});
}

std::string refusal(const std::string& text) {
  try {
    formats::parse_benchmark_json(text, "FILE", {});
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::vector<std::string> names_in(const Run& run) {
  std::vector<std::string> names;
  names.reserve(run.cases.size());
  for (const Case& item : run.cases) names.push_back(item.info.name);
  return names;
}

TEST(BenchmarkFiles, RepetitionsAreGroupedInAnyOrderAndNoAggregateOrFitIsACase) {
  const std::string aggregate =
      R"("run_type": "aggregate", "run_name": "a", "aggregate_name": "cv")";
  const auto run = parsed(
      row("a", "1") + row("b", "5") + row("a", "3") + row("a_cv", "0.1", aggregate) +
      R"({"name": "a_BigO", "cpu_coefficient": 1}, {"name": "a_RMS", "rms": 0},)" + row("c", "2"));
  EXPECT_EQ(names_in(run), (std::vector<std::string>{"a", "b", "c"}));
  EXPECT_EQ(run.cases[0].head.time_samples, (std::vector<double>{1, 3}));
}

TEST(BenchmarkFiles, OldAggregatesAreKnownByTheirCompanyAndNotJustTheirSuffix) {
  const auto run = parsed(repeated("a", {1, 2, 3}) + row("a_mean", "2") + row("a_median", "2") +
                          row("a_stddev", "1") + row("a_max", "3") + row("b", "1") +
                          row("b_mean", "7") + row("c_mean", "4") + row("c_stddev", "0"));
  EXPECT_EQ(names_in(run), (std::vector<std::string>{"a", "b", "b_mean", "c"}));
  EXPECT_EQ(run.cases[3].head.time.value().value, 4);
}

TEST(BenchmarkFiles, OneNameInTwoFamiliesIsTwoCases) {
  const auto run =
      parsed(row("a", "9", R"("family_index": 4)") + row("a", "1", R"("family_index": 2)"));
  EXPECT_EQ(names_in(run), (std::vector<std::string>{"a", "a#2"}));
  EXPECT_EQ(run.cases[1].head.time_samples[0], 9);
}

TEST(BenchmarkFiles, BareNonFiniteWordsSpoilOnlyTheirValue) {
  for (const char* word :
       {"NaN", "-NaN", "nan", "-nan", "Infinity", "-Infinity", "inf", "-inf", "null", "0"}) {
    const std::string name = fmt::format(R"(say \"{}\\)", word);
    const auto run = parsed(row(name, word) + row(name, "2", fmt::format(R"("x": {})", word)));
    EXPECT_EQ(run.cases.at(0).info.name, fmt::format(R"(say "{}\)", word));
    EXPECT_EQ(run.cases[0].head.time_samples, std::vector<double>{2});
  }
}

TEST(BenchmarkFiles, EveryCutIsCalledIncompleteAndOtherTextShowsTheWayOut) {
  const std::string whole =
      file_of(row("a", "1.5e3", R"("error_occurred": false, "time_unit": "us")"));
  for (std::size_t length = 0; length != whole.size(); ++length) {
    EXPECT_PRED_FORMAT2(IsSubstring, "incomplete", refusal(whole.substr(0, length)));
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "FILE, line 4", refusal(whole + "\ndone"));
  for (const std::string& text : {"Running ./bench\n" + whole, std::string("name,iterations\n")}) {
    EXPECT_PRED_FORMAT2(IsSubstring, "--benchmark_out_format=json", refusal(text));
  }
  EXPECT_PRED_FORMAT2(IsSubstring, "UTF-16; save it as UTF-8",
                      refusal(std::string("\xff\xfe{\0", 4)));
  EXPECT_PRED_FORMAT2(IsSubstring, "limit of 64", refusal(std::string(100, '[')));
  EXPECT_EQ(refusal("\xef\xbb\xbf" + whole + "\r\n"), "");
}

TEST(BenchmarkFiles, AnExportReadsBackWithItsSamplesAndWithoutFailures) {
  const auto run = parsed(row("a", "1", R"("cpu_time": 7)") + row("a", "4", R"("cpu_time": 0)") +
                          row("b", "0", R"("error_occurred": true, "error_message": "no")"));
  std::string text;
  formats::BenchmarkWriter writer(run, false, [&](std::string_view part) { text += part; });
  for (const Case& item : run.cases) writer.add(item);
  writer.finish();
  const auto again = formats::parse_benchmark_json(text, "", {});
  EXPECT_EQ(run.cases[0].head.other_clock, (std::vector{7.0, 0.0}));
  EXPECT_EQ(again.value().cases, std::vector{run.cases[0]});
}

TEST(Unpaired, SingleSamplesHaveThreeBandsUnlessAThresholdIsGiven) {
  const Case units = compared(row("a", "990"), row("a", "1.1", R"("time_unit": "us")"))[0];
  EXPECT_NEAR(units.assessment.change.value().ratio.value, 1.1111, 1e-4);
  EXPECT_TRUE(units.has_note(NoteCode::few_samples));
  for (const auto& [time, verdict] : {std::pair("109", Verdict::unchanged),
                                      {"140", Verdict::inconclusive},
                                      {"151", Verdict::regressed},
                                      {"66", Verdict::improved}}) {
    EXPECT_EQ(compared(row("a", "100"), row("a", time))[0].verdict(), verdict) << time;
  }
  EXPECT_EQ(compared(row("a", "100"), row("a", "106"), 0.05)[0].verdict(), Verdict::regressed);
  EXPECT_EQ(compared(row("a", "100"), row("a", "190"), 1.0)[0].verdict(), Verdict::unchanged);
}

TEST(Unpaired, MoreSamplesOrMoreCasesNeverHideAnObviousChange) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.03);
  std::string others;
  for (int k = 0; k != 300; ++k) others += row(std::to_string(k), "1");
  for (std::size_t count = 1; count != 14; ++count) {
    std::vector<double> before(count);
    std::vector<double> after(14 - count);
    for (double& time : before) time = 100 * noise(random);
    for (double& time : after) time = 200 * noise(random);
    if (count > 2) before[0] = 900;
    EXPECT_EQ(compared(repeated("a", before) + others, repeated("a", after) + others)[0].verdict(),
              Verdict::regressed)
        << count;
  }
}

TEST(Unpaired, ErrorsSkipsAndZeroTimesAreNeverSpeedUps) {
  const auto cases = compared(
      row("a", "5") + row("b", "5") + row("c", "5") + row("d", "0") + row("gone", "5"),
      row("a", "5") + row("a", "0", R"("error_occurred": true)") +
          row("b", "0", R"("skipped": true)") + row("c", "1e-7") + row("d", "5") + row("new", "1"));
  const std::vector expected = {Verdict::failed,       Verdict::skipped, Verdict::inconclusive,
                                Verdict::inconclusive, Verdict::fresh,   Verdict::missing};
  ASSERT_EQ(cases.size(), expected.size());
  for (std::size_t k = 0; k != cases.size(); ++k) {
    EXPECT_EQ(cases[k].verdict(), expected[k]) << cases[k].info.name;
    EXPECT_FALSE(cases[k].assessment.change);
  }
  EXPECT_TRUE(cases[2].has_note(NoteCode::unusable) && cases[3].has_note(NoteCode::unusable));
}

TEST(Unpaired, DirectionBelongsToTheMetric) {
  for (const auto& [metric, verdict] : {std::pair("items_per_second", Verdict::regressed),
                                        {"misses", Verdict::improved},
                                        {"misses:higher", Verdict::regressed}}) {
    const auto cases =
        compared(row("a", "1", R"("items_per_second": 8, "misses": 8)"),
                 row("a", "1", R"("items_per_second": 4, "misses": 4)"), {}, parse_metric(metric));
    EXPECT_EQ(cases[0].verdict(), verdict) << metric;
  }
}

TEST(Unpaired, AggregatesAloneDecideByTheirSpread) {
  const auto aggregates = [](const char* mean, const char* deviation) {
    const std::string more = R"("run_type": "aggregate", "repetitions": 10)";
    return row("a_mean", mean, more) + row("a_stddev", deviation, more);
  };
  EXPECT_EQ(compared(aggregates("100", "1"), aggregates("120", "1"))[0].verdict(),
            Verdict::regressed);
  EXPECT_EQ(compared(aggregates("100", "30"), aggregates("120", "30"))[0].verdict(),
            Verdict::inconclusive);
  EXPECT_EQ(compared(aggregates("100", "1"), aggregates("101", "1"))[0].verdict(),
            Verdict::unchanged);
}

TEST(TwoSamples, TheIntervalCoversTheTrueRatioUnderHeavyTails) {
  std::mt19937 random(1);
  std::student_t_distribution<double> noise(2);
  int missed = 0;
  for (int trial = 0; trial != 1000; ++trial) {
    std::vector<double> above(4 + trial % 9);
    std::vector<double> below(4 + trial % 13);
    for (double& value : above) value = 1.2 * std::exp(0.05 * noise(random));
    for (double& value : below) value = std::exp(0.05 * noise(random));
    const Estimate ratio = statistics::SampleRatio(above, below).estimate(0.025);
    missed += ratio.low > 1.2 || ratio.high < 1.2 ? 1 : 0;
  }
  EXPECT_LE(missed, 55);
  EXPECT_GE(missed, 10);
}

TEST(BenchmarkPrograms, WhatAProgramPrintsIsNoCase) {
  const std::vector<std::string> names = {"BM_a", "BM_b"};
  EXPECT_EQ(programs::listed_names("Banner\nBM_a\nBM_b\nBye\n", "Banner\nBye\n"), names);
  EXPECT_EQ(programs::listed_names("seed 0x3f, pid 1204\nBM_a\nBM_b\n", "seed 0xa11, pid 98\n"),
            names);
  EXPECT_EQ(programs::listed_names("loading...BM_a\nBM_b\n", "loading..."), names);
  EXPECT_EQ(programs::listed_names("loading...BM_a\nBM_b\ndone\n", "loading...done\n"), names);
}

}  // namespace
}  // namespace tare::testing::unpaired
