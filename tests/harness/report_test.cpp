#include <gtest/gtest.h>

#include <functional>
#include <set>

#include "report/groups.hpp"
#include "report/text.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

/// Ranks 3 to 6 in two layouts. `bad` says which regressed.
std::vector<Case> grid(const std::function<bool(std::int64_t, const std::string&)>& bad) {
  std::vector<Case> cases;
  for (const Coordinates& point : suite::combinations(
           {suite::numbers("rank", {3, 4, 5, 6}), suite::words("layout", {"packed", "strided"})})) {
    const suite::Point at{point};
    const bool regressed = bad(at.number("rank"), at.word("layout"));
    const double overhead = regressed ? 100.0 * static_cast<double>(at.number("rank")) : 1;
    Case& item = cases.emplace_back();
    item.info.family = "view/pointer";
    item.info.variant = "view";
    item.info.name = suite::case_name(item.info.family, point, item.info.variant);
    item.info.axes = point;
    item.info.starred = true;
    item.head.overhead = {overhead, overhead, overhead};
    item.assessment.verdict = regressed ? Verdict::regressed : Verdict::unchanged;
    if (regressed) item.assessment.notes.push_back({NoteCode::slower, "why"});
  }
  return cases;
}

std::string places(const std::vector<Case>& cases) {
  std::string text;
  for (const Group& group : group_along_axes(cases)) {
    if (group.cases[0]->verdict() == Verdict::regressed) text += "[" + group.where + "]";
  }
  return text;
}

TEST(Groups, SayWhereInWords) {
  EXPECT_EQ(places(grid([](auto, auto&) { return true; })), "[]");
  EXPECT_EQ(places(grid([](auto rank, auto&) { return rank >= 5; })), "[rank 5 and up]");
  EXPECT_EQ(places(grid([](auto rank, auto&) { return rank % 2 == 1; })), "[rank 3 or 5]");
  EXPECT_EQ(places(grid([](auto rank, auto& layout) { return rank == 6 || layout == "strided"; })),
            "[rank up to 5, layout strided][rank 6]");
}

TEST(Groups, AreAlwaysWholeProductsOfAxisValues) {
  for (unsigned pattern = 0; pattern != 256; ++pattern) {
    unsigned bit = 0;
    const auto cases = grid([&](auto, auto&) { return (pattern >> bit++ & 1) != 0; });
    std::size_t total = 0;
    for (const Group& group : group_along_axes(cases)) {
      std::set<AxisValue> ranks;
      std::set<AxisValue> layouts;
      for (const Case* item : group.cases) {
        ranks.insert(item->info.axes[0].second);
        layouts.insert(item->info.axes[1].second);
        ASSERT_EQ(item->verdict(), group.cases[0]->verdict());
      }
      ASSERT_EQ(ranks.size() * layouts.size(), group.cases.size()) << pattern;
      total += group.cases.size();
    }
    ASSERT_EQ(total, cases.size());
  }
}

TEST(Table, LeadsWithWhatNeedsAttention) {
  tare::Run run;
  run.cases = grid([](auto rank, auto&) { return rank >= 5; });
  run.gate = {Status::regression};
  EXPECT_EQ(verdict_table(run, {}),
            "verdict    case                               overhead\n"
            "regressed  view/pointer view*, rank 5 and up  500 .. 600\n"
            "             worst of 4: view/pointer/rank:6/layout:packed/view\n"
            "             why\n"
            "\n"
            "unchanged  view/pointer view*, rank up to 4   1.00\n"
            "\n"
            "Overhead is time over the reference's; * promises to be free.\n"
            "FAIL: 4 regressed, 4 unchanged (8 cases, 0.0 s)\n");
}

TEST(Table, SaysWhenABudgetHoldsForOnlySomeCasesOfARow) {
  for (std::size_t limited = 0; limited != 8; ++limited) {
    tare::Run run;
    run.cases = grid([](auto, auto&) { return false; });
    run.gate = Gate();
    run.cases.at(limited).assessment.budget = {{.overhead = 1.15}, BudgetStatus::within, true};
    const std::string table = verdict_table(run, {});
    EXPECT_NE(table.find("1.15 in 1 of 8 (provisional)"), std::string::npos) << table;
  }
}

TEST(Table, GivesALongRunALineForEachFamilyAndHidesNoFailure) {
  tare::Run run;
  run.gate = Gate();
  for (int k = 0; k != 30; ++k) {
    for (Case item : grid([&](auto rank, auto&) { return k == 7 && rank == 6; })) {
      const bool is_slow_on_purpose = k % 10 == 0;
      const double overhead = is_slow_on_purpose ? 9 : 1 + k / 100.0;
      item.info.family = k < 15 ? "first" : "second";
      item.info.variant = "variant" + std::to_string(k);
      item.info.name += std::to_string(k);
      item.info.starred = !is_slow_on_purpose;
      if (item.verdict() == Verdict::unchanged) item.head.overhead = {overhead, overhead, overhead};
      run.cases.push_back(item);
    }
  }
  const std::string table = verdict_table(run, {});
  EXPECT_LT(std::ranges::count(table, '\n'), 15) << table;
  for (const char* part :
       {"regressed  first variant7*", "1.14", "1.29", "--verbose", "2 regressed"})
    EXPECT_NE(table.find(part), std::string::npos) << part << " in\n" << table;
  EXPECT_EQ(table.find("9.0"), std::string::npos) << table;
}

TEST(Table, NamesALoneCaseThatHasACauseOnce) {
  tare::Run run;
  run.cases = {grid([](auto, auto&) { return false; }).at(0)};
  run.cases[0].assessment.notes = {{NoteCode::new_call, "why"}};
  run.gate = Gate();
  const std::string table = verdict_table(run, {});
  EXPECT_NE(table.find("unchanged  " + run.cases[0].info.name), std::string::npos) << table;
  EXPECT_EQ(table.find("worst of"), std::string::npos) << table;
}

TEST(Table, NoTextOfAUsersReachesTheTerminalAsAControl) {
  const std::string hostile = "{}\x1b[2J\r\a\xc2\x9b";
  tare::Run run;
  run.cases = grid([](auto, auto&) { return true; });
  run.notes.push_back({NoteCode::unknown, hostile});
  run.gate = {Status::regression, run.notes};
  for (Case& item : run.cases)
    item.info.suite = item.info.name = item.info.family = item.assessment.notes[0].message =
        hostile;
  for (const std::string& text :
       {verdict_table(run, {}), verdict_table(run, {false, true}), case_list(run.cases)}) {
    EXPECT_EQ(text.find_first_of("\x1b\r\a\x9b"), std::string::npos);
    EXPECT_NE(text.find("{}\\x1b[2J"), std::string::npos);
  }
  EXPECT_EQ(printable("größe"), "größe");
}

}  // namespace
}  // namespace tare::report
