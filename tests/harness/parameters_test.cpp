// What is read from the names of other frameworks' cases: their axes, and their references.
#include "model/parameters.hpp"

#include <gtest/gtest.h>

#include <random>

#include "model/references.hpp"

namespace tare::testing::parameters {
namespace {

/// Such as "sum T='float' arg=8".
std::string read(const std::string& name) {
  CaseInfo info{"bench", name};
  read_parameters(info);
  EXPECT_EQ(info.name, name);
  std::string text = info.family;
  for (const auto& [axis, value] : info.axes)
    text +=
        fmt::format(" {0}={1}{2}{1}", axis, value.index() == 0 ? "" : "'", suite::to_string(value));
  return text;
}

TEST(Parameters, AreReadFromEachFrameworksNames) {
  for (const auto& [name, expected] : std::vector<std::pair<const char*, const char*>>{
           {"Log_float/4096", "Log_float arg=4096"},
           {"wrapped/rank:5/n:512", "wrapped rank=5 n=512"},
           {"BM_sum<float>/8", "BM_sum T='float' arg=8"},
           {"BM<std::map<int, a/b>, 4>/-1/2", "BM T='std::map<int, a/b>' T2=4 arg=-1 arg2=2"},
           {"Fixture<int>/Copy/64/real_time/threads:2",
            "Fixture/Copy/real_time T='int' arg=64 threads=2"},
           {"t/test_a.py::test_sum[100-f4--3]", "t/test_a.py::test_sum arg=100 arg2='f4' arg3=-3"},
           {"vectors/sort 1000", "vectors/sort arg=1000"},
           {"sum/8#2", "sum#2 arg=8"},
           {"sum/08/min_time:0.5", "sum/08 min_time='0.5'"},
           {"sum/99999999999999999999", "sum/99999999999999999999"},
           {"42/operator>", "42/operator>"},
           {"a/ns::b/<>/[]", "a/ns::b/<>/[]"}})
    EXPECT_EQ(read(name), expected);
}

TEST(Parameters, OfAnyNameHaveDifferentNamesAndAreReadAlikeTwice) {
  std::mt19937 random(1);
  const std::array pieces = {"/", "<", ">", "[",  "]",   ",", "-",   ":",
                             " ", "#", "1", "20", "arg", "T", "\xff"};
  for (int trial = 0; trial != 20000; ++trial) {
    CaseInfo info;
    for (std::size_t left = random() % 12; left != 0; --left)
      info.name += pieces.at(random() % pieces.size());
    read_parameters(info);
    CaseInfo again = info;
    read_parameters(again);
    ASSERT_EQ(again, info) << info.name;
    ASSERT_EQ(std::map(info.axes.begin(), info.axes.end()).size(), info.axes.size()) << info.name;
  }
}

TEST(Parameters, OfASuiteStayAsDeclared) {
  const CaseInfo declared{"core", "view/rank:3/8/view", "view", "view", {{"rank", 3}}};
  CaseInfo info = declared;
  read_parameters(info);
  EXPECT_EQ(info, declared);
}

Rule naming(const char* pattern, const char* reference) {
  return {.scope = {{}, Pattern(pattern)}, .reference = reference, .named = {"reference"}};
}

TEST(References, ComeFromTheLastRuleThatNamesOne) {
  const std::vector<Rule> rules = {naming(R"(^\w+_(sum|max))", "raw_$1"), naming("/1$", ""), {}};
  EXPECT_EQ(reference_for(rules, {"bench", "view_sum/8"}), "raw_sum/8");
  for (const char* name : {"view_sum/1", "raw_sum/8", "other/8"})
    EXPECT_EQ(reference_for(rules, {"bench", name}), "") << name;
}

TEST(References, AreSuggestedWhereEveryMatchHasOne) {
  const auto suggested_for = [](const std::string& name, std::set<std::string> others) {
    others.insert(name);
    return reference_for(likely_references(others), {"", name});
  };
  EXPECT_EQ(suggested_for("sum/view/8", {"sum/raw/8"}), "sum/raw/8");
  EXPECT_EQ(suggested_for("BM_Span_Sum<int>/8", {"BM_Raw_Sum<int>/8"}), "BM_Raw_Sum<int>/8");
  EXPECT_EQ(suggested_for("Span_3D/dyn_d2_40", {"Raw_3D/size_2_40"}), "Raw_3D/size_2_40");
  EXPECT_EQ(suggested_for("view_sum/8", {"raw_sum/8", "view_sum/9"}), "");
  EXPECT_EQ(suggested_for("view_sum/8", {"draw_sum/8"}), "");
}

}  // namespace
}  // namespace tare::testing::parameters
