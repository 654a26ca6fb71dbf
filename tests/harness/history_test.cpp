#include <gtest/gtest.h>

#include <cmath>
#include <random>
#include <set>

#include "statistics/change_points.hpp"
#include "statistics/partition.hpp"

namespace tare::statistics {
namespace {

/// As for one case of 200.
constexpr double case_alpha = 0.005 / 200;

std::vector<double> noisy_series(std::mt19937& random, std::size_t count = 100) {
  std::lognormal_distribution<double> noise(0, 0.02);
  std::vector<double> values(count);
  for (double& value : values) value = noise(random);
  return values;
}

void scale_from(std::vector<double>& values, std::size_t first, double ratio) {
  for (std::size_t k = first; k != values.size(); ++k) values[k] *= ratio;
}

TEST(ChangePoints, FindStepsOfFourDeviationsInTheirPlace) {
  std::mt19937 random(1);
  int found = 0;
  for (std::size_t trial = 0; trial != 300; ++trial) {
    const std::size_t place = 5 + trial % 91;
    std::vector<double> values = noisy_series(random);
    scale_from(values, place, 1.08);
    const Course course = follow(values, 0.03, case_alpha);
    found += course.steps.size() == 1 && course.steps[0].index + 2 - place <= 4 && !course.drift &&
             course.standing && std::abs(course.standing->value - 1.08) < 0.04;
  }
  EXPECT_GE(found, 285);
}

TEST(ChangePoints, AreExactlyWhereASeriesWithoutNoiseChanges) {
  std::mt19937 random(7);
  for (int trial = 0; trial != 300; ++trial) {
    std::vector<double> values(40 + random() % 80, 500);
    std::set<std::size_t> planted;
    // Some steps follow each other at once.
    for (std::size_t place = 5 + random() % 10; planted.size() != 3; place += 1 + random() % 8) {
      scale_from(values, place, 1.05 + static_cast<double>(random() % 100) / 200);
      planted.insert(place);
    }
    std::set<std::size_t> found;
    for (const Shift& step : follow(values, 0.03, case_alpha).steps) found.insert(step.index);
    ASSERT_EQ(found, planted) << trial;
  }
}

TEST(ChangePoints, KeepTheirErrorRateOnFlatSeriesWithOutliers) {
  std::mt19937 random(2);
  int alarms = 0;
  for (std::size_t trial = 0; trial != 2000; ++trial) {
    std::vector<double> values = noisy_series(random, 6 + trial % 95);
    for (double& value : values) value *= random() % 50 == 0 ? 1.5 : 1;
    const Course course = follow(values, 0.03, 0.005);
    alarms += course.drift || !course.steps.empty();
  }
  EXPECT_LE(alarms, 20);
}

TEST(ChangePoints, IgnoreOneOrTwoOutliersButForTwoAtTheEnd) {
  std::mt19937 random(3);
  for (std::size_t place = 0; place != 29; ++place) {
    std::vector<double> values = noisy_series(random, 30);
    for (const std::size_t k : {place + 1, place}) {
      values[k] = 1000;
      EXPECT_EQ(follow(values, 0.03, case_alpha).stretches.size(), k == 28 && place == 28 ? 2U : 1U)
          << place;
    }
  }
}

TEST(ChangePoints, PlaceALargeStepExactlyInSeriesOfAnyLength) {
  for (std::size_t count = 6; count != 20; ++count) {
    for (std::size_t place = 3; place + 3 <= count; ++place) {
      std::vector<double> values(count, 7.0);
      scale_from(values, place, 2);
      const Course course = follow(values, 0.03, case_alpha);
      ASSERT_EQ(course.steps.size(), 1U) << place << " of " << count;
      EXPECT_EQ(course.steps[0].index, place);
      EXPECT_NEAR(course.steps[0].ratio, 2, 1e-9);
    }
  }
}

TEST(ChangePoints, TellDriftFromSteps) {
  std::mt19937 random(4);
  int found = 0;
  for (int trial = 0; trial != 100; ++trial) {
    std::vector<double> values = noisy_series(random);
    for (std::size_t k = 0; k != values.size(); ++k) scale_from(values, k, 1.001);
    const Course course = follow(values, 0.03, case_alpha);
    found += course.steps.empty() && course.drift && std::abs(course.drift->ratio - 1.1) < 0.03;
  }
  EXPECT_GE(found, 95);
}

TEST(ChangePoints, AddUpStepsThatAreTooSmallAlone) {
  std::vector<double> values(80, 1.0);
  for (const std::size_t place : {20, 40, 60}) scale_from(values, place, 1.02);
  const Course course = follow(values, 0.03, case_alpha);
  EXPECT_TRUE(course.steps.empty());
  EXPECT_EQ(course.drift.value().index, 20U);
  EXPECT_NEAR(course.standing.value().value, 1.0612, 1e-4);
}

TEST(ChangePoints, StandAgainstTheBestEarlierLevel) {
  const auto standing = [](double first, double second) {
    std::vector<double> values(60, 1.0);
    scale_from(values, 20, first);
    scale_from(values, 40, second);
    return follow(values, 0.03, case_alpha).standing.value_or(Estimate{1}).value;
  };
  EXPECT_NEAR(standing(1.25, 0.8), 1, 1e-9);
  EXPECT_NEAR(standing(0.5, 1.2), 1.2, 1e-9);
  EXPECT_NEAR(standing(1.5, 0.8), 1.2, 1e-9);
  EXPECT_NEAR(standing(1.2, 0.5), 0.6, 1e-9);
}

TEST(Partition, CoversTheValuesWithPiecesThatAreLongEnough) {
  std::mt19937 random(5);
  for (std::size_t count = 3; count != 80; ++count) {
    std::size_t end = 0;
    for (const Piece& piece : partition(noisy_series(random, count), 3, {1e-4, 1e-4})) {
      ASSERT_EQ(piece.begin, end);
      ASSERT_GE(piece.end, piece.begin + 3);
      end = piece.end;
    }
    ASSERT_EQ(end, count);
  }
}

}  // namespace
}  // namespace tare::statistics
