#include "statistics/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <span>
#include <utility>

#include "statistics/partition.hpp"
#include "statistics/quantiles.hpp"

namespace tare::statistics {
namespace {

constexpr double outlier_deviations = 3;
/// So many values in a row may stray and come back, and still be outliers.
constexpr std::size_t longest_excursion = 4;
/// A busy machine seldom makes a run look so many times slower.
constexpr double leap_ratio = 3;
/// Rounded values can repeat exactly, and are no more precise for that.
constexpr double least_noise = 1e-3;

/// From the differences between neighbours, which steps and slopes hardly touch. Their upper
/// quartile, unlike their median, still sees noise that flips between two values.
double noise_between_neighbours(const std::vector<double>& logs) {
  std::vector<double> gaps;
  for (std::size_t k = 1; k != logs.size(); ++k) gaps.push_back(std::abs(logs[k] - logs[k - 1]));
  std::sort(gaps.begin(), gaps.end());
  constexpr double quartile_of_normal_gaps = 1.1503 * std::numbers::sqrt2;
  return std::max(gaps[(gaps.size() - 1) * 3 / 4] / quartile_of_normal_gaps, least_noise);
}

/// Hampel's filter: a running median, which keeps the edge of a step where it is. A level at either
/// end may be too short to carry the median, and is spared if its values agree closely.
std::vector<double> without_outliers(const std::vector<double>& logs, double noise) {
  const std::size_t width = 2 * std::min(longest_excursion, (logs.size() - 1) / 2) + 1;
  std::vector<double> cleaned = logs;
  for (std::size_t k = 0; k != logs.size(); ++k) {
    const double* first = &logs[std::min(k - std::min(k, width / 2), logs.size() - width)];
    const double usual = median({first, first + width});
    if (std::abs(logs[k] - usual) > outlier_deviations * noise) cleaned[k] = usual;
  }
  for (std::size_t length = shortest_stretch; length <= longest_excursion; ++length) {
    for (const std::size_t begin : {std::size_t{0}, logs.size() - length}) {
      const std::vector<double> edge(&logs[begin], &logs[begin] + length);
      const double level = median(edge);
      const auto agrees = [&](double value) { return std::abs(value - level) <= 2 * noise; };
      if (std::all_of(edge.begin(), edge.end(), agrees)) {
        std::copy(edge.begin(), edge.end(), &cleaned[begin]);
      }
    }
  }
  return cleaned;
}

/// The square of the normal deviate that is passed, either way, with probability `chance`.
double squared_deviate(double chance) { return std::pow(normal_quantile(chance / 2), 2); }

/// Says whether a difference between fitted levels counts.
struct Standard {
  double variance;  ///< What one value adds to that of a sum of many.
  double freedom;
  double threshold;

  /// What noise alone passes, either way, with this `chance`, by Student's t.
  /// `leverage` is the difference's variance over that of one value.
  double margin(double leverage, double chance) const {
    return student_quantile(chance / 2, freedom) * std::sqrt(variance * leverage);
  }

  bool met(double difference, double leverage, double chance) const {
    const double size = std::abs(difference);
    return size > std::log1p(threshold) && size > margin(leverage, chance);
  }
};

struct Scatter {
  double variance = 0;
  double freedom = 0;
  /// Errors that resemble their neighbours average out more slowly: by this factor in variance, if
  /// they are a first-order autoregression.
  double persistence = 1;
};

Scatter scatter_about(const std::vector<Piece>& pieces, const std::vector<double>& values) {
  double squares = 0;
  double products = 0;
  double freedom = 0;
  for (const Piece& piece : pieces) {
    double previous = 0;
    for (std::size_t k = piece.begin; k != piece.end; ++k) {
      const double error =
          values[k] - piece.from() - piece.slope * static_cast<double>(k - piece.begin);
      squares += error * error;
      products += error * std::exchange(previous, error);
    }
    freedom += static_cast<double>(piece.end - piece.begin - (piece.slope == 0 ? 1 : 2));
  }
  // Each fitted term takes about 1/n off the correlation.
  const double bias = 1 - freedom / static_cast<double>(values.size());
  const double correlation = squares > 0 ? std::clamp(products / squares + bias, 0.0, 0.9) : 0;
  return {squares / freedom, freedom, (1 + correlation) / (1 - correlation)};
}

/// The last level over an earlier one, if they differ.
std::optional<Estimate> last_over(double level, const Piece& earlier, const Piece& last,
                                  const Standard& standard) {
  // That something moved is already shown, so this is held to an ordinary standard.
  constexpr double chance = 0.001;
  const double difference = last.to() - level;
  const double leverage = last.leverage() + earlier.leverage();
  if (!standard.met(difference, leverage, chance)) return std::nullopt;
  const double margin = standard.margin(leverage, 0.05);
  return {{std::exp(difference), std::exp(difference - margin), std::exp(difference + margin)}};
}

/// Whether a piece lies in a brief spell, after which the series went back to where it had been.
bool is_passing(std::size_t k, const std::vector<Piece>& pieces, const Standard& standard) {
  constexpr std::size_t lasting = 10;
  for (std::size_t before = k - std::min(k, lasting); before != k; ++before) {
    for (std::size_t after = k + 1;
         after < pieces.size() && pieces[after].begin - pieces[before].end < lasting; ++after) {
      const auto change = last_over(pieces[before].to(), pieces[before], pieces[after], standard);
      if (!change || change->value > 1) return true;
    }
  }
  return false;
}

std::optional<Estimate> standing_of(const std::vector<Piece>& pieces, const Standard& standard,
                                    bool is_count) {
  std::optional<Estimate> worst;
  for (std::size_t k = 0; k != pieces.size(); ++k) {
    const Piece& piece = pieces[k];
    // A count that dipped for a run has set no standard, nor has a machine that had a good week.
    if (piece.end - piece.begin < shortest_stretch ||
        (!is_count && is_passing(k, pieces, standard)))
      continue;
    const auto ratio =
        last_over(std::min(piece.from(), piece.to()), piece, pieces.back(), standard);
    if (ratio && ratio->value > (worst ? worst->value : 1)) worst = ratio;
  }
  return worst ? worst : last_over(pieces.front().from(), pieces.front(), pieces.back(), standard);
}

/// The stretches of equal values, if the series has no noise: half of its values repeat the one
/// before, and it does not keep flipping to one value, as a rounded time does.
std::optional<std::vector<Piece>> exact_pieces(const std::vector<double>& logs, bool is_count) {
  std::vector<Piece> pieces;
  for (std::size_t k = 0; k != logs.size(); ++k) {
    if (k == 0 || logs[k] != logs[k - 1]) pieces.push_back({k, k, logs[k]});
    ++pieces.back().end;
  }
  std::set<double> brief_values;
  std::size_t flips = 0;
  for (const Piece& piece : pieces) {
    const bool is_brief = piece.end - piece.begin < shortest_stretch;
    if (is_brief && !brief_values.insert(piece.mean).second) ++flips;
  }
  if (flips > (is_count ? logs.size() / 10 : 0)) return std::nullopt;
  return 2 * pieces.size() <= logs.size() + 2 ? std::optional(pieces) : std::nullopt;
}

struct Fit {
  std::vector<double> values;  ///< Without their outliers.
  std::vector<Piece> pieces;
  Standard standard;
  double noise = 0;
};

Fit fit_noisy(const std::vector<double>& logs, double threshold, double step_chance,
              double slope_chance, const std::vector<std::size_t>& known_steps) {
  const double noise = noise_between_neighbours(logs);
  Fit fit{without_outliers(logs, noise), {}, {noise * noise, 0, threshold}};
  // Neighbours understate slow noise. The errors of a fit show it, and call for a coarser fit.
  for (bool settled = false; !settled;) {
    const double assumed = fit.standard.variance;
    fit.pieces = partition(
        fit.values, shortest_stretch,
        {squared_deviate(step_chance) * assumed, squared_deviate(slope_chance) * assumed});
    const Scatter scatter = scatter_about(fit.pieces, fit.values);
    fit.standard.variance = std::max(assumed, scatter.variance * scatter.persistence);
    fit.standard.freedom = scatter.freedom;
    fit.noise = std::max(noise, std::sqrt(scatter.variance));
    settled = fit.pieces.size() == 1 || fit.standard.variance < 1.1 * assumed;
  }
  for (const Piece& piece : std::exchange(fit.pieces, {})) {
    const bool may_split = piece.slope != 0 && !known_steps.empty();
    for (const Piece& part : may_split
                                 ? split_at_best(piece, fit.values, shortest_stretch, known_steps)
                                 : std::vector{piece})
      fit.pieces.push_back(part);
  }
  return fit;
}

/// Where the step between two pieces could lie at a cost of at most `slack` more squared error: a
/// likelihood-ratio confidence set.
Span places_of_step(const std::vector<double>& values, const Piece& before, const Piece& after,
                    double slack) {
  const auto cost_of_new_level = [&](std::size_t k) {
    return std::pow(values[k] - after.from(), 2) - std::pow(values[k] - before.to(), 2);
  };
  Span span{after.begin, after.begin};
  double cost = 0;
  for (std::size_t k = after.begin - 1; k > before.begin; --k) {
    cost += cost_of_new_level(k);
    if (cost < slack) span.first = k;
  }
  cost = 0;
  for (std::size_t k = after.begin + 1; k < after.end; ++k) {
    cost -= cost_of_new_level(k - 1);
    if (cost < slack) span.last = k;
  }
  return span;
}

Shift step_between(const Piece& before, const Piece& after, const Fit& fit) {
  // In variances, for 95% and for 99.999%, from Hinkley's limit: -2 ln(1 - sqrt(level)).
  const auto within = [&](double slack) {
    return places_of_step(fit.values, before, after, slack * fit.standard.variance);
  };
  return {after.begin, std::exp(after.from() - before.to()), within(7.35), within(24.4)};
}

/// How many values at the end lie too far above the rest for noise, and are too few for the fit to
/// take them as a level. One alone is an outlier.
std::size_t length_of_leap(std::span<const double> values, double threshold) {
  constexpr std::size_t recent = 20;
  for (std::size_t length = std::min(longest_excursion, values.size() - 1); length > 1; --length) {
    const auto earlier = values.first(values.size() - length);
    std::vector<double> usual(
        earlier.end() - std::ssize(earlier.first(std::min(recent, earlier.size()))), earlier.end());
    std::ranges::sort(usual, std::greater());
    const double high = usual[usual.size() / 10];
    if (std::ranges::min(values.last(length)) > high * std::max(leap_ratio, 1 + threshold))
      return length;
  }
  return 0;
}

Course fit_course(const std::vector<double>& values, double threshold, double alpha,
                  const Hints& hints) {
  Course course;
  if (values.size() < 2 * shortest_stretch) return course;
  std::vector<double> logs = values;
  for (double& value : logs) value = std::log(value);

  // Half of the error rate is for a slope, and half is split over the places for a step.
  const double slope_chance = alpha / 2;
  const double step_chance = alpha / 2 / static_cast<double>(values.size());
  const auto exact = exact_pieces(logs, hints.is_count);
  const Fit fit = exact ? Fit{logs, *exact, {0, 1, threshold}}
                        : fit_noisy(logs, threshold, step_chance, slope_chance, hints.steps);
  const std::vector<Piece>& pieces = fit.pieces;
  const Standard& standard = fit.standard;
  course.noise = fit.noise;

  std::vector<Shift> creep;  // In logarithms.
  for (std::size_t k = 0; k != pieces.size(); ++k) {
    const Piece& piece = pieces[k];
    course.stretches.push_back(
        {piece.begin, piece.end - 1, std::exp(piece.from()), std::exp(piece.to())});
    if (k != 0) {
      const double jump = piece.from() - pieces[k - 1].to();
      // A place that is known beforehand needs no allowance for the search.
      const bool is_known = std::ranges::binary_search(hints.steps, piece.begin);
      if (standard.met(jump, piece.leverage() + pieces[k - 1].leverage(),
                       is_known ? slope_chance : step_chance)) {
        course.steps.push_back(step_between(pieces[k - 1], piece, fit));
      } else {
        creep.push_back({piece.begin, jump});
      }
    }
    creep.push_back({piece.begin, piece.rise()});
  }

  double drift = 0;
  for (const Shift& part : creep) drift += part.ratio;
  // The two ends of one line err in opposite directions, which adds half to the variance.
  const double leverage = 1.5 * (pieces.front().leverage() + pieces.back().leverage());
  if (standard.met(drift, leverage, slope_chance)) {
    const auto along = [&](const Shift& part) { return part.ratio * drift > 0; };
    course.drift = {std::find_if(creep.begin(), creep.end(), along)->index, std::exp(drift)};
  }
  if (course.drift || !course.steps.empty())
    course.standing = standing_of(pieces, standard, hints.is_count);
  return course;
}

}  // namespace

Course follow(const std::vector<double>& values, double threshold, double alpha,
              const Hints& hints) {
  Course course = fit_course(values, threshold, alpha, hints);
  const std::size_t length = values.empty() ? 0 : length_of_leap(values, threshold);
  if (length == 0) return course;
  const std::vector<double> earlier(values.begin(),
                                    values.end() - static_cast<std::ptrdiff_t>(length));
  const std::vector<double> leapt(values.begin() + std::ssize(earlier), values.end());
  // The fit may take the leap's first value for an outlier, and would then blame the next run.
  if (std::ranges::count(course.steps, earlier.size(), &Shift::index) != 0) return course;

  course = fit_course(earlier, threshold, alpha, hints);
  if (course.stretches.empty())
    course.stretches.push_back({0, earlier.size() - 1, median(earlier), median(earlier)});
  const double before = course.stretches.back().to;
  const double after = median(leapt);
  course.stretches.push_back({earlier.size(), values.size() - 1, after, after});
  course.steps.push_back({earlier.size(), after / before});
  course.standing = {after / before, std::ranges::min(leapt) / before,
                     std::ranges::max(leapt) / before};
  return course;
}

}  // namespace tare::statistics
