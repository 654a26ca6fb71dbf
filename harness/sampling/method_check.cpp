#include "sampling/method_check.hpp"

#include <cmath>
#include <numeric>

namespace tare::sampling {
namespace {

/// The logarithms of the latest samples.
std::vector<double> latest_logs(const std::vector<double>& samples) {
  std::vector<double> logs(samples.end() - std::min<long>(std::ssize(samples), usual_launches),
                           samples.end());
  for (double& value : logs) value = std::log(std::max(value, 1e-50));
  return logs;
}

std::vector<double> distances_from(double centre, std::vector<double> logs) {
  for (double& value : logs) value = std::abs(value - centre);
  return logs;
}

}  // namespace

/// Of the long samples that disagreed in the commonest way, over all the others.
int MethodCheck::lead() const {
  return 2 * *std::max_element(counts_.begin() + 1, counts_.end()) -
         std::accumulate(counts_.begin(), counts_.end(), 0);
}

void MethodCheck::count(Difference difference, int agreeing_lead) {
  ++counts_.at(static_cast<std::size_t>(difference));
  if (lead() > -agreeing_lead) {
    if (lead() >= tuning::doubting_lead || tries_ >= tuning::most_long_samples) found_ = on_trial_;
  } else if (!has_dearer_method()) {
    found_ = Method::brief;
  } else {
    on_trial_ = on_trial_ == Method::at_length ? Method::after_others : Method::in_full_run;
    // The next method starts from the first doubt alone.
    counts_ = {};
    counts_.at(static_cast<std::size_t>(first_)) = 1;
  }
}

bool MethodCheck::add(const programs::WindowFinding& window, const Sample& slices, double seconds) {
  ++tries_;
  reason_ =
      fmt::format("its calls are uneven, so it is timed by its mean over {:g} ms", seconds * 1e3);
  const Difference difference =
      window.is_misleading                                   ? Difference::uneven_on_both_sides
      : window.disagreement > tuning::least_disagreement     ? Difference::higher
      : window.disagreement < 1 / tuning::least_disagreement ? Difference::lower
                                                             : Difference::none;
  const bool is_full = slices.change && seconds >= tuning::full_window;
  // One window can be enough, but not if noise brought the slices of its own launch to meet it.
  if (is_full && tries_ == 1 && difference == Difference::none) {
    unweighed_ = {slices.change.value() * window.disagreement, slices.value};
    return false;
  }
  count(difference, is_full ? 1 : tuning::agreeing_short_windows);
  return true;
}

void MethodCheck::add(Method method, const std::optional<Sample>& sample) {
  ++tries_;
  last_method_ = method;
  unweighed_ = sample;
}

void MethodCheck::weigh(const Case& item, const Metric& metric) {
  if (!unweighed_ || item.head.time_samples.empty()) return;
  const auto [change, value] = *std::exchange(unweighed_, std::nullopt);
  // A counter may be a total, which grows with the loop.
  const bool is_a_pace = metric.is_time() || metric.higher_is_better;
  if (!change && !is_a_pace) return count(Difference::none, 0);

  const std::vector<double> values = latest_logs(item.head.time_samples);
  const std::vector<double>& ratios =
      item.change_samples.empty() ? item.head.overhead_samples : item.change_samples;
  const std::vector<double> figures = change ? latest_logs(ratios) : values;
  const double own_value = std::log(std::max(value, 1e-50));
  const double own = change ? std::log(*change) : own_value;
  const double usual = statistics::median(figures);
  const double least = std::log(change ? tuning::least_disagreement : tuning::drift);
  const double noise = statistics::median(distances_from(usual, figures));
  const double tolerance =
      std::clamp(std::max(tuning::deviations_tolerated * noise,
                          change ? tuning::change_tolerated * std::abs(usual) : 0),
                 least, std::log(plain_ratio));
  // If brief samples miss most of both sides' cost, they would miss a change in that part too.
  const bool is_of_other_size = is_a_pace && std::ranges::min(distances_from(own_value, values)) >
                                                 std::log(tuning::widest_drift);
  // A launch that was unlucky as a whole, as some brief ones were, says nothing against those.
  const auto is_alike = [&](double brief) { return std::abs(std::log(brief) - own) < least; };
  const bool is_odd = change && std::abs(own - usual) > std::log(plain_ratio) &&
                      std::ranges::any_of(ratios, is_alike);
  // A cheaper method must show what the first long sample did, and not just some difference.
  const bool misses_first =
      change && has_dearer_method() && std::abs(own - first_figure_) > std::log(plain_ratio);
  const Difference difference = is_odd || misses_first    ? Difference::none
                                : own > usual + tolerance ? Difference::higher
                                : own < usual - tolerance ? Difference::lower
                                : is_of_other_size        ? Difference::uneven_on_both_sides
                                                          : Difference::none;
  if (!last_resort_) {
    first_ = difference;
    first_figure_ = own;
    // Running the earlier cases is costly. It is for a figure that would give another verdict, and
    // that no brief sample came near. Among more cases, noise alone gives figures that lie further
    // out.
    const double gap =
        std::ranges::min(distances_from(own, figures)) / std::max(1.0, std::log10(cases_));
    const bool is_settled =
        change && own * usual > 0 && std::min(std::abs(own), std::abs(usual)) > least;
    const bool is_unexplained = last_method_ == Method::in_full_run && !is_settled &&
                                difference != Difference::none && gap > least;
    last_resort_ = !is_unexplained   ? Method::at_length
                   : gap > 2 * least ? Method::in_full_run
                                     : Method::after_others;
  }
  count(difference, 0);
  if (found() == Method::brief) return;

  reason_ = change && difference != Difference::uneven_on_both_sides
                ? fmt::format("the ratio is {:.3g} in short launches and {:.3g} in an ordinary run",
                              std::exp(usual), *change)
                : fmt::format(
                      "its figure is {:.2g} times as large in an ordinary run as in short "
                      "launches",
                      std::exp(own_value - statistics::median(values)));
  reason_ += ", so it is timed by long ones";
  // A change that shrinks as the loop grows, as that of a slow start does, may shrink further. A
  // time without a base must not depend on how many cases are selected.
  const bool fades = !change || std::abs(usual) - std::abs(own) > std::log(tuning::drift);
  if (found_ == Method::at_length && fades) found_ = Method::at_full_length;
}

Check MethodCheck::state() const {
  return found_ ? Check::passed : lead() > 0 ? Check::doubtful : Check::pending;
}

std::optional<Method> MethodCheck::next() const {
  if (found_ || unweighed_ || tries_ >= 2 * tuning::most_long_samples) return std::nullopt;
  return on_trial_;
}

}  // namespace tare::sampling
