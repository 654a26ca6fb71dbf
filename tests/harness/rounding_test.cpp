// How outputs are compared within a tolerance.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <complex>
#include <random>

#include "tare/suite/output.hpp"

namespace tare::testing::rounding {
namespace {

template <class T>
std::string difference(const std::vector<T>& got, const std::vector<T>& expected, double relative,
                       double absolute = 0) {
  return suite::Output()
      .elements("x", got)
      .difference(suite::Output().elements("x", expected), relative, absolute)
      .value_or("");
}

template <class T>
void check_random_arrays(const T& direction) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> unit(0.1F, 1);
  for (int trial = 0; trial != 300; ++trial) {
    const double relative = trial % 3 == 0 ? 0 : 0.01 * unit(random);
    const double absolute = trial % 3 == 1 ? 0 : unit(random);
    std::vector<T> expected(1 + random() % 50);
    std::vector<T> got(expected.size());
    const auto off_by = [&](std::size_t k, double share) {
      const auto error = share * (absolute + relative * std::abs(expected[k]));
      got[k] = expected[k] + direction * T(static_cast<float>(error));
    };
    for (std::size_t k = 0; k != got.size(); ++k) {
      expected[k] = T(100 * unit(random) * (random() % 2 == 0 ? 1.0F : -1.0F));
      off_by(k, 0.95 * unit(random));
    }
    ASSERT_EQ(difference(got, expected, relative, absolute), "");
    const std::size_t worst = random() % got.size();
    off_by(random() % got.size(), 1.05);
    ASSERT_NE(difference(got, expected, relative, absolute), "");
    off_by(worst, 3);
    ASSERT_NE(difference(got, expected, relative, absolute).find(fmt::format("[{}]", worst)),
              std::string::npos);
  }
}

TEST(Rounding, AnArrayIsCloseIfEveryElementIsAndTheWorstIsNamed) {
  check_random_arrays(1.0F);
  check_random_arrays(-1.0);
  check_random_arrays(1.0L);
  check_random_arrays(std::complex<float>(0, 1));
  check_random_arrays(std::complex<double>(0.6, -0.8));
}

TEST(Rounding, AMismatchGivesBothValuesAndTheError) {
  EXPECT_EQ(difference<float>({1, 2.6F, 3.1F}, {1, 2.1F, 3}, 0, 0.01),
            "in 'x', 2 of 3 elements differ; the worst is [1] = 2.6, expected 2.1, an error of 0.5 "
            "where 0.01 is allowed");
  EXPECT_EQ(difference<std::complex<double>>({{4, 6}}, {{1, 2}}, 0, 1),
            "in 'x', 1 of 1 elements differ; the worst is [0] = (4, 6), expected (1, 2), an error "
            "of 5 where 1 is allowed");
  EXPECT_EQ(difference<double>({1}, {1, 2}, 0.1), "'x' has 1 elements, expected 2");
}

TEST(Rounding, NanMatchesNanAnInfinityItselfAndZerosEachOther) {
  const std::vector<std::pair<double, int>> kinds = {
      {NAN, 0}, {-NAN, 0}, {INFINITY, 1}, {-INFINITY, 2}, {0.0, 3}, {-0.0, 3}, {1e308, 4}};
  for (const auto& [a, kind_of_a] : kinds) {
    for (const auto& [b, kind_of_b] : kinds) {
      // The second element differs too, so that equal bytes cannot decide.
      EXPECT_EQ(difference<double>({a, 1}, {b, 1.1}, 0.5, 1).empty(), kind_of_a == kind_of_b);
      EXPECT_EQ(difference<double>({a}, {b}, 0).empty(), &a == &b) << a << " and " << b;
    }
  }
}

TEST(Rounding, OtherElementsMustBeEqualAndTheMessageSaysWhy) {
  EXPECT_EQ(difference<int>({100}, {101}, 0.5),
            "the bytes of 'x' differ; a tolerance applies only to elements() of floating-point or "
            "complex numbers");
}

}  // namespace
}  // namespace tare::testing::rounding
