// Comparisons on a GPU that admits one process at a time.
#include <gtest/gtest.h>

#include "tests/harness/fake_suite.hpp"

namespace tare::testing::exclusive {
namespace {

struct Builds {
  explicit Builds(unsigned seed) : base(4, seed), head(4, seed + 1000) {
    base.contexts = head.contexts = std::make_shared<std::weak_ptr<bool>>();
    base.seconds = head.seconds = 1e-4;
    head.load_step = base.load_step = 0.003;
  }

  FakeSuite base;
  FakeSuite head;
};

TEST(ExclusiveGpu, CatchesASlowdownAndNothingElse) {
  for (unsigned seed = 1; seed != 6; ++seed) {
    Builds builds(seed);
    builds.head.variants[2].overhead = 1.25;
    const std::vector<Case> cases = builds.head.against(builds.base);
    for (std::size_t k = 0; k != cases.size(); ++k)
      EXPECT_EQ(cases[k].verdict() == Verdict::regressed, k == 5) << seed << " " << k;
  }
}

TEST(ExclusiveGpu, ACrashOnEitherSideCostsOnlyItsCase) {
  for (const bool in_base : {true, false}) {
    Builds builds(1);
    (in_base ? builds.base : builds.head).variants[1].crashes = true;
    const std::vector<Case> cases = builds.head.against(builds.base);
    for (std::size_t k = 0; k != cases.size(); ++k)
      EXPECT_EQ(cases[k].verdict() == Verdict::failed, k == 3) << k;
    EXPECT_EQ(cases[3].notes().at(0).message, in_base ? "base: boom" : "head: boom");
  }
}

}  // namespace
}  // namespace tare::testing::exclusive
