#include "model/renames.hpp"

#include <gtest/gtest.h>

namespace tare::testing::renamed {
namespace {

std::vector<CaseInfo> cases_named(const std::vector<std::string>& names) {
  std::vector<CaseInfo> cases(names.size());
  for (std::size_t k = 0; k != names.size(); ++k) cases[k].name = names[k];
  return cases;
}

TEST(Renames, TakeWholePartsFollowChainsAndLeaveATakenNameAlone) {
  const Renames renames{{{"a", "b"}, {"b/1", "c"}, {"x", "y", "other"}}};
  const auto today = [&](const char* name, const std::string& taken = "") {
    return renames.present_name("s", name, [&](const std::string& each) { return each == taken; });
  };
  EXPECT_EQ(today("a/2"), "b/2");
  EXPECT_EQ(today("a/1"), "c");
  EXPECT_EQ(today("ab/1"), "ab/1");
  EXPECT_EQ(today("x"), "x");
  EXPECT_EQ(today("a/2", "b/2"), "a/2");
}

TEST(Renames, AreSuggestedForLikeNamesAndTakeInNoKeptCase) {
  const auto lost = cases_named({"BM_add/8", "BM_add/64", "BM_sort"});
  const auto gained = cases_named({"unrelated", "BM_sum/64", "BM_sum/8"});
  EXPECT_EQ(likely_renames(lost, gained, {}), (std::vector<Rename>{{"BM_add", "BM_sum"}}));
  EXPECT_EQ(likely_renames(lost, gained, cases_named({"BM_add/512"})),
            (std::vector<Rename>{{"BM_add/8", "BM_sum/8"}, {"BM_add/64", "BM_sum/64"}}));
}

}  // namespace
}  // namespace tare::testing::renamed
