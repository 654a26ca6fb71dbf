#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "statistics/median.hpp"

namespace tare::statistics {
namespace {

TEST(Median, OfOddAndEvenCounts) {
  EXPECT_EQ(median({3, 1, 100}), 3);
  EXPECT_EQ(median({4, 1, 2, 100}), 3);
}

TEST(SignTest, NeedsTheCountsThatItsClosedFormGives) {
  // With no dissent, the evidence is (2^(n+1) - 1) / (n + 1).
  EXPECT_EQ(fewest_samples(0.025), 8U);
  EXPECT_EQ(fewest_samples(0.01 / 150), 18U);
  EXPECT_EQ(dissent_allowed(11, 0.025), 0U);
  EXPECT_EQ(dissent_allowed(12, 0.025), 1U);
}

/// The exact chance that fair coins, looked at after every toss, ever pass the test.
double chance_of_ever_passing(std::size_t tosses, double alpha) {
  std::vector<double> alive = {1};
  double passed = 0;
  for (std::size_t count = 1; count <= tosses; ++count) {
    alive.push_back(0);
    for (std::size_t k = count; k != 0; --k) alive[k] = (alive[k] + alive[k - 1]) / 2;
    alive[0] /= 2;
    const auto allowed = dissent_allowed(count, alpha);
    for (std::size_t k = 0; allowed && k <= *allowed; ++k) passed += std::exchange(alive[k], 0);
  }
  return passed;
}

TEST(SignTest, KeepsItsErrorRateOverAllLooksWithoutWastingIt) {
  for (const double alpha : {0.025, 1e-3, 1e-5}) {
    EXPECT_LE(chance_of_ever_passing(300, alpha), alpha);
    EXPECT_GE(chance_of_ever_passing(300, alpha), alpha / 4);
  }
}

TEST(Estimate, HasNoBoundsWithTooFewSamples) {
  EXPECT_EQ(estimate_median({1, 2, 3}, 0.025), (Estimate{2, 0, INFINITY}));
}

TEST(Estimate, CoversTheMedianOfASkewedDistributionAtEveryLook) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> skewed(0, 2);
  int misses = 0;
  for (int trial = 0; trial != 400; ++trial) {
    std::vector<double> samples;
    bool missed = false;
    while (samples.size() != 40) {
      samples.push_back(skewed(random));
      const Estimate estimate = estimate_median(samples, 0.025);
      missed = missed || estimate.low > 1 || estimate.high < 1;
    }
    misses += missed ? 1 : 0;
  }
  EXPECT_LE(misses, 20);
  EXPECT_GT(misses, 0);
}

TEST(Estimate, IgnoresOrderScalesWithItsSamplesAndWidensWithConfidence) {
  std::mt19937 random(2);
  for (std::size_t count = 20; count != 70; ++count) {
    std::vector<double> samples(count);
    std::generate(samples.begin(), samples.end(), [&] { return 1 + random() % 1000; });
    const Estimate loose = estimate_median(samples, 0.025);
    const Estimate strict = estimate_median(samples, 1e-4);
    EXPECT_TRUE(strict.low <= loose.low && loose.low <= loose.value && loose.value <= loose.high &&
                loose.high <= strict.high);
    std::shuffle(samples.begin(), samples.end(), random);
    for (double& sample : samples) sample *= 4;
    EXPECT_EQ(quotient(estimate_median(samples, 0.025), {4, 4, 4}), loose);
  }
}

}  // namespace
}  // namespace tare::statistics
