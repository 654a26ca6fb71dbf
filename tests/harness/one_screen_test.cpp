// What is shown of a result that is too large to show whole.
#include <gtest/gtest.h>

#include <random>

#include "model/parameters.hpp"
#include "report/drawn.hpp"
#include "report/sweeps.hpp"
#include "report/text.hpp"
#include "report/trend.hpp"

namespace tare::testing::one_screen {
namespace {

Case judged(const std::string& name, Verdict verdict, double ratio) {
  Case item{{.suite = "bench", .name = name, .reference = true, .alone = true}};
  read_parameters(item.info);
  item.head.time = {100 * ratio, 90 * ratio, 110 * ratio};
  item.base = Observation{.time = Estimate{100, 90, 110}};
  item.assessment = {verdict, Change{{ratio, ratio * 0.95, ratio * 1.05}, Basis::paired, 0.03}};
  if (verdict == Verdict::inconclusive)
    item.assessment.notes = {note(NoteCode::change_undecided, "noisy")};
  return item;
}

tare::Run comparison(std::vector<Case> cases) {
  tare::Run run;
  std::tie(run.base, run.head, run.gate, run.cases) =
      std::tuple("old", "new", Gate(), std::move(cases));
  return run;
}

TEST(OneScreen, HoldsAnyComparisonWithItsWorstCaseAndCountsTheRest) {
  std::mt19937 random(1);
  const std::array<std::pair<Verdict, double>, 5> kinds = {{{Verdict::regressed, 1.2},
                                                            {Verdict::improved, 0.7},
                                                            {Verdict::inconclusive, 1.01},
                                                            {Verdict::unchanged, 1},
                                                            {Verdict::not_slower, 0.99}}};
  for (int trial = 0; trial != 12; ++trial) {
    std::vector<Case> cases = {judged("worst", Verdict::regressed, 9)};
    for (std::size_t k = random() % 300; k != 0; --k) {
      const auto [verdict, ratio] = kinds.at(random() % kinds.size());
      cases.push_back(judged(fmt::format("f{}/{}", k / 4, k % 4), verdict, ratio));
    }
    tare::Run run = comparison(cases);
    for (int k = 0; k != trial * 5; ++k) run.notes.push_back(note(NoteCode::identical, k));
    const std::string text = report::verdict_table(run, {.width = 60 + random() % 100});
    EXPECT_LE(std::ranges::count(text, '\n'), 40) << text;
    EXPECT_NE(text.find("worst"), std::string::npos) << text;
    const auto undecided = run.count(Verdict::inconclusive);
    if (undecided > 20) {
      EXPECT_NE(text.find(fmt::format("  {} cases", undecided)), std::string::npos) << text;
    }
  }
}

TEST(OneScreen, ListsAnUndecidedCaseThatLooksSlower) {
  std::vector<Case> cases = {judged("suspect", Verdict::inconclusive, 1.3)};
  for (int k = 0; k != 5; ++k)
    cases.push_back(judged(fmt::format("noisy{}", k), Verdict::inconclusive, 1.01));
  const std::string text = report::verdict_table(comparison(cases), {});
  EXPECT_NE(text.find("suspect"), std::string::npos);
  EXPECT_EQ(text.find("noisy0"), std::string::npos) << text;
}

TEST(Drawn, HasPrintableTextAndWordsForACountThatLeavesZero) {
  Case item = judged("lost\x1b/a:\n", Verdict::regressed, 1e6);
  item.base.value().time = {0, 0, 0};
  const std::string json = report::drawn_json(comparison({item}));
  EXPECT_NE(json.find(R"("text":"from 0")"), std::string::npos) << json;
  EXPECT_NE(json.find(R"("label":"lost\\x1b/a:\\n")"), std::string::npos) << json;
  EXPECT_EQ(json.find("u001b"), std::string::npos) << json;
}

TEST(Sweeps, GoThroughTheWorstCaseInTheOrderOfItsSizes) {
  const auto sweeps = report::sweeps_of_changes(comparison(
      {judged("add<int>/8", Verdict::regressed, 1.2),
       judged("add<float>/512", Verdict::regressed, 2),
       judged("add<float>/8", Verdict::unchanged, 1), judged("square/2/2", Verdict::regressed, 1.5),
       judged("square/4/4", Verdict::unchanged, 1), judged("lone/1", Verdict::regressed, 3)}));
  ASSERT_EQ(sweeps.size(), 2U);
  EXPECT_EQ(sweeps[0].title, "add, T float");
  EXPECT_EQ(sweeps[0].cases, (std::vector<std::size_t>{2, 1}));
  EXPECT_EQ(sweeps[1].ticks, (std::vector<std::string>{"2/2", "4/4"}));
}

TEST(Trend, FollowsTheCasesAndIgnoresOneThatComesOrGoes) {
  History history;
  history.standing.cases = {3, judged("any", Verdict::unchanged, 1)};
  history.series = {
      {.runs = {0, 1, 2, 3}, .values = {10, 10, 10, 40}, .levels = {}, .steps = {}, .drift = {}},
      {.runs = {0, 1}, .values = {1, 1}, .levels = {}, .steps = {}, .drift = {}},
      {.runs = {2, 3}, .values = {900, 900}, .levels = {}, .steps = {}, .drift = {}}};
  EXPECT_EQ(report::trends_of(history).at(0).values, (std::vector<double>{1, 1, 1, 2}));
}

}  // namespace
}  // namespace tare::testing::one_screen
