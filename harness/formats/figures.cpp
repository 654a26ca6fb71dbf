#include "formats/figures.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/regex.hpp>
#include <charconv>
#include <cmath>
#include <numeric>

#include "formats/benchmark_file.hpp"

namespace tare::formats {
namespace {

struct Unit {
  double scale = 1;       ///< To nanoseconds, or to ones for each second.
  std::string rate = {};  ///< The counter that shows it, if it is a rate.
};

std::optional<double> nanoseconds_of(const std::string& word) {
  static const boost::regex times(
      "(?:(p|pico)|(n|nano)|(u|µ|μ|micro)|(m|milli)|())(?:s|secs?|seconds?)|(min|minutes?)",
      boost::regex::icase);
  constexpr std::array scales = {1e-3, 1.0, 1e3, 1e6, 1e9, 6e10};
  boost::smatch found;
  // "MS" and "Ms" are millions of samples as often as not.
  if (word == "MS" || word == "Ms" || !boost::regex_match(word, found, times)) return std::nullopt;
  return scales.at(
      std::find_if(found.begin() + 1, found.end(), [](auto& one) { return one.matched; }) -
      found.begin() - 1);
}

/// A time, a time for each of something, or something for each time.
std::optional<Unit> unit_of(const std::string& text) {
  static const boost::regex per(R"((.*?) *(?:/| per ) *(.+))");
  static const boost::regex short_rate(
      "([kKMGTP]?(?:[bB]|FLO|FLo|[fF]lo|O|o))[pP][sS]|[kMG]?Hz|[fF][pP][sS]");
  boost::smatch parts;
  std::string above = text;
  std::string below;
  if (boost::regex_match(text, parts, per)) {
    std::tie(above, below) = std::pair(parts.str(1), parts.str(2));
  } else if (boost::regex_match(text, short_rate)) {
    below = "s";
  }
  if (const auto scale = nanoseconds_of(above)) return Unit{*scale};
  const auto period = nanoseconds_of(below);
  if (!period) return std::nullopt;
  double scale = 1e9 / *period;
  // A prefix is a capital or a k before what is counted, unless that starts a word such as
  // "Points".
  static const boost::regex prefixed(
      "([kKMGTP])(i(?=[bB]))? ?(?=[A-Z]|b|flop|ops?|items?|elem|iter|pix|sample|$)(.*)");
  if (boost::regex_match(above, parts, prefixed)) {
    const auto power = std::string_view("KMGTP").find(boost::to_upper_copy(parts.str(1))) + 1;
    scale *= std::pow(parts[2].matched ? 1024 : 1000, power);
    above = parts.str(3);
  }
  const bool is_bytes = above == "B" || above == "Bps" || boost::istarts_with(above, "byte");
  return Unit{scale, is_bytes                             ? "bytes_per_second"
                     : boost::istarts_with(above, "flop") ? "flops_per_second"
                                                          : "items_per_second"};
}

/// A coarser last digit can make a change that is not there, or hide one.
constexpr double coarse_share = 0.02;

struct Repetitions {
  std::vector<double> values;
  std::string rate;
  bool is_coarse = false;
};

}  // namespace

Run run_of(NamedObservations cases, const Metric& metric, const MachineClass& machine) {
  Run run;
  run.metric = metric;
  run.machine = machine;
  std::map<std::string, int> occurrences;
  for (auto& [name, seen] : cases) {
    CaseInfo info{benchmark_suite, numbered(name, ++occurrences[name])};
    info.family = info.name;
    info.reference = info.alone = true;
    info.machine = machine;
    run.cases.push_back({std::move(info), std::move(seen)});
  }
  version_namesakes(run.cases);
  return run;
}

Observation observe_repetitions(std::vector<double> values, const Metric& metric) {
  const auto is_usable = [&](double value) {
    return is_within_range(value) || (value == 0 && !metric.is_time());
  };
  if (values.empty()) return {Outcome::skipped, {note(NoteCode::no_metric, metric.name)}};
  if (!std::ranges::all_of(values, is_usable))
    return {.notes = {{NoteCode::unusable, "a value of it is zero, negative or not finite"}}};
  const auto [low, high] = std::ranges::minmax(values);
  const double mean =
      std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
  return {.time_samples = std::move(values),
          .time = Estimate{std::clamp(mean, low, high), low, high}};
}

Observation observe_mean(double mean, double deviation, double count) {
  if (!is_within_range(mean))
    return {.notes = {{NoteCode::unusable, "it has no mean time above 0"}}};
  Observation seen{.time = Estimate{mean, mean, mean}};
  if (count > 1 && deviation > 0)
    seen.spread = {std::min(deviation / mean, 10.0),
                   static_cast<std::size_t>(std::min(count, 1e6))};
  return seen;
}

double number_in(std::string text) {
  static const boost::regex grouped(R"([1-9]\d{0,2}(,\d{3})+(\.\d*)?)");
  boost::trim(text);
  if (text.find(',') != std::string::npos && boost::regex_match(text, grouped))
    std::erase(text, ',');
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && stop == text.data() + text.size() ? value : NAN;
}

Run run_of_figures(const std::vector<Figure>& figures, const std::optional<Metric>& wanted,
                   const std::string& source) {
  const Metric metric = wanted.value_or(Metric());
  const bool names_a_unit = std::ranges::count(figures, metric.name, &Figure::unit) != 0;
  std::map<std::string, std::optional<Unit>> units;
  std::map<std::string, Repetitions> by_name;
  std::vector<std::string> names;
  for (const auto& [name, value, spelling, last_digit] : figures) {
    if (!units.contains(spelling)) units[spelling] = unit_of(spelling);
    const std::optional<Unit>& unit = units[spelling];
    if (!unit && !wanted) {
      throw UnknownUnit(fmt::format(
          "{0}: {1:.100} has {2}, so say which way is better: --metric {3}:lower or --metric "
          "{3}:higher. --metric real_time judges only the times and the rates.",
          source, name, spelling.empty() ? "no unit" : fmt::format("the unit '{:.40}'", spelling),
          spelling.empty() || spelling.find(' ') != std::string::npos ? "value"
                                                                      : spelling.substr(0, 40)));
    }
    if (!by_name.contains(name)) names.push_back(name);
    Repetitions& own = by_name[name];
    own.is_coarse |= last_digit > coarse_share * value;
    if (metric.is_real_time() && unit) {
      if (!own.values.empty() && own.rate != unit->rate) {
        throw InputError(
            fmt::format("{}: {:.100} comes in two kinds of unit; give each a name", source, name));
      }
      own.rate = unit->rate;
      own.values.push_back(own.rate.empty() ? value * unit->scale : 1e9 / (value * unit->scale));
    } else if (names_a_unit ? spelling == metric.name : !unit && !metric.is_time()) {
      own.values.push_back(value);
    } else if (unit && unit->rate == metric.name) {
      own.values.push_back(value * unit->scale);
    }
  }
  NamedObservations cases;
  for (const std::string& name : names) {
    const auto& [values, rate, is_coarse] = by_name[name];
    Observation& seen = cases.emplace_back(name, observe_repetitions(values, metric)).second;
    if (seen.time && !rate.empty()) seen.counters[rate] = rounded(1e9 / seen.time->value, 6);
    if (seen.time && is_coarse) seen.notes.push_back(note(NoteCode::few_digits));
  }
  return run_of(std::move(cases), metric, MachineClass::unknown());
}

}  // namespace tare::formats
