#include "formats/benchmark_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>
#include <unordered_map>

#include "formats/benchmark_context.hpp"

namespace tare::formats {
namespace {

/// Under a twentieth of a clock cycle: the loop was optimised away, or the clock is too coarse.
constexpr double least_nanoseconds = 0.01;

/// Files from before 2019 mark an aggregate only by a suffix, which a case's own name may have too.
void mark_old_aggregates(std::deque<BenchmarkRow>& rows) {
  std::unordered_map<std::string, int> counts;
  for (const BenchmarkRow& row : rows) {
    if (row.run_type.empty()) ++counts[row.name];
  }
  const auto count = [&](const std::string& name) {
    return counts.contains(name) ? counts[name] : 0;
  };
  const BenchmarkRow* previous = nullptr;
  for (BenchmarkRow& row : rows) {
    const BenchmarkRow* const before = std::exchange(previous, &row);
    const std::size_t cut = row.name.rfind('_');
    if (!row.run_type.empty() || cut == std::string::npos) continue;
    const std::string stem = row.name.substr(0, cut);
    const std::string_view suffix = std::string_view(row.name).substr(cut + 1);
    const bool repeated = count(stem) > count(row.name);
    const bool standard = suffix == "mean" || suffix == "median" || suffix == "stddev";
    if (standard ? repeated || (count(stem + "_mean") > 0 && count(stem + "_stddev") > 0)
                 : repeated && before != nullptr && before->run_name == stem) {
      row.run_type = "aggregate";
      row.run_name = stem;
      row.aggregate = suffix;
    }
  }
}

std::string_view case_name_of(const BenchmarkRow& row) {
  if (!row.run_name.empty()) return row.run_name;
  const std::string_view name = row.name;
  return row.run_type == "aggregate" ? name.substr(0, name.rfind('_')) : name;
}

/// Such as {1, 9, 0}. Files name theirs from 1.8.4 on, and a build without a tag calls itself
/// 0.0.0.
using Release = std::array<int, 3>;

Release release_of(const Run& run) {
  const std::string version = context_value(run, "library_version");
  if (version.empty()) return {1, 8, 0};
  Release release{};
  char dot = 0;
  std::istringstream(version.substr(version[0] == 'v' ? 1 : 0)) >> release[0] >> dot >>
      release[1] >> dot >> release[2];
  return release[0] == 0 || dot != '.' ? Release{1, 9, 5} : release;
}

/// See `Observation::thread_factor`. Up to 1.8, the clocks that all threads share were divided by
/// their number. 1.9.0 ended that, and 1.9.5 divides every clock again, but only for rates.
double thread_factor_of(const BenchmarkRow& row, const Metric& metric, const Release& release) {
  const auto has = [&](const char* suffix) { return row.name.find(suffix) != std::string::npos; };
  if (row.threads == 1) return 0;
  if (release < Release{1, 9, 0}) return 1;
  if (metric.is_time()) return metric.is_real_time() || has("/process_time") ? row.threads : 1;
  if (!is_name_of_rate(metric.name)) return 0;
  const bool by_shared_clock = has("/real_time") || has("/manual_time") || has("/process_time");
  return (release < Release{1, 9, 5} ? 1 : row.threads) / (by_shared_clock ? row.threads : 1);
}

/// Works out what the rows of one case show.
class RowReader {
 public:
  RowReader(const std::string& source, const Metric& metric, const Release& release)
      : source_(source), metric_(metric), release_(release) {}

  Observation observe(const std::vector<const BenchmarkRow*>& rows) const {
    if (const BenchmarkRow* const worst = first_refusal(rows)) {
      return {worst->outcome,
              {{worst->outcome == Outcome::failed ? NoteCode::error : NoteCode::skip,
                worst->message.empty() ? "no reason was given" : std::string(worst->message)}}};
    }
    if (std::ranges::none_of(rows, [](auto row) { return row->value.has_value(); })) {
      return {Outcome::skipped, {note(NoteCode::no_metric, metric_.name)}};
    }
    Observation seen;
    take_values(rows, seen);
    take_counters(rows, seen);
    seen.thread_factor = thread_factor_of(*rows[0], metric_, release_);
    return seen;
  }

 private:
  static const BenchmarkRow* first_refusal(const std::vector<const BenchmarkRow*>& rows) {
    for (const Outcome outcome : {Outcome::failed, Outcome::skipped}) {
      for (const BenchmarkRow* row : rows) {
        if (row->outcome == outcome) return row;
      }
    }
    return nullptr;
  }

  void take_other_clock(const BenchmarkRow& row, Observation& seen) const {
    if (metric_.is_time() && (row.other_clock == 0 || is_within_range(row.other_clock)))
      seen.other_clock.push_back(scaled(row, row.other_clock));
  }

  /// A time is in nanoseconds afterwards.
  double scaled(const BenchmarkRow& row, double value) const {
    if (!metric_.is_time() || row.time_unit.empty()) return value;
    double scale = 1;
    for (const char* unit : {"ns", "us", "ms", "s"}) {
      if (row.time_unit == unit) return value * scale;
      scale *= 1000;
    }
    throw InputError(fmt::format("{}: {} has the time unit '{}', and not ns, us, ms or s", source_,
                                 row.name, row.time_unit));
  }

  bool usable(double value) const {
    return metric_.is_time() ? is_within_range(value) && value >= least_nanoseconds
                             : is_within_range(value) || value == 0;
  }

  /// Each counter's median over the repetitions, or else its median or mean among the aggregates.
  static void take_counters(const std::vector<const BenchmarkRow*>& rows, Observation& seen) {
    std::map<std::string_view, std::vector<double>> values;
    for (const std::string_view kind : {"", "median", "mean"}) {
      if (!values.empty()) break;
      for (const BenchmarkRow* row : rows) {
        if (!row->label.empty()) seen.label = row->label;
        if (row->aggregate != kind || (kind.empty() && row->run_type == "aggregate")) continue;
        for (const auto& [name, value] : row->counters) values[name].push_back(value);
      }
    }
    for (const auto& [name, all] : values) {
      const double centre = statistics::median(all);
      if (std::isfinite(centre)) seen.counters.emplace(name, centre);
    }
  }

  void take_values(const std::vector<const BenchmarkRow*>& rows, Observation& seen) const {
    std::map<std::string, double> aggregates;
    const BenchmarkRow* centre = nullptr;
    std::size_t repetitions = 0;
    double stated = 0;
    for (const BenchmarkRow* row : rows) {
      const double value = scaled(*row, row->value.value_or(std::nan("")));
      if (row->run_type == "aggregate") {
        aggregates[row->aggregate.empty() ? row->name.substr(row->name.rfind('_') + 1)
                                          : std::string(row->aggregate)] = value;
        if (row->name.ends_with("_median") || (centre == nullptr && row->name.ends_with("_mean")))
          centre = row;
        if (row->repetitions > 0) stated = std::min(row->repetitions, 1e6);
        continue;
      }
      ++repetitions;
      if (!usable(value)) continue;
      seen.time_samples.push_back(value);
      take_other_clock(*row, seen);
    }
    if (const std::size_t lost = repetitions - seen.time_samples.size(); lost != 0) {
      seen.notes.push_back(
          {NoteCode::unusable,
           fmt::format("{} of its {} values of {} are {} or not finite", lost, repetitions,
                       metric_.name, metric_.is_time() ? "zero, next to zero" : "negative")});
    }
    if (!seen.time_samples.empty()) {
      const auto [low, high] = std::ranges::minmax(seen.time_samples);
      seen.time = {statistics::median(seen.time_samples), low, high};
    } else if (repetitions == 0) {
      take_aggregates(aggregates, static_cast<std::size_t>(stated), seen);
      if (centre != nullptr) take_other_clock(*centre, seen);
    }
  }

  void take_aggregates(std::map<std::string, double>& aggregates, std::size_t count,
                       Observation& seen) const {
    aggregates.insert({{"median", std::nan("")}, {"mean", std::nan("")}});
    const double centre = usable(aggregates["median"]) ? aggregates["median"] : aggregates["mean"];
    if (!usable(centre)) {
      return seen.notes.push_back(
          {NoteCode::unusable, "it has no usable mean or median of " + metric_.name});
    }
    seen.time = {centre, centre, centre};
    if (count > 1 && aggregates.contains("stddev") && aggregates["stddev"] >= 0 && centre != 0) {
      const double mean = is_within_range(aggregates["mean"]) ? aggregates["mean"] : centre;
      seen.spread = {std::min(aggregates["stddev"] / mean, 10.0), count};
    }
  }

  const std::string& source_;
  const Metric& metric_;
  Release release_;
};

struct PlacedRow {
  std::size_t name;  ///< Names are numbered as they first appear.
  const BenchmarkRow* row;

  /// The rows of one case have the same.
  std::pair<std::size_t, double> place() const { return {name, row->family}; }
};

std::vector<PlacedRow> in_order_of_cases(const std::deque<BenchmarkRow>& rows,
                                         const std::string& source) {
  std::unordered_map<std::string_view, std::size_t> names;
  std::vector<PlacedRow> placed;
  for (std::size_t k = 0; k != rows.size(); ++k) {
    const BenchmarkRow& row = rows[k];
    if (row.name.empty())
      throw InputError(fmt::format(R"({}: benchmarks[{}] has no "name")", source, k));
    if (row.is_fit && (row.name.ends_with("_BigO") || row.name.ends_with("_RMS"))) continue;
    placed.push_back({names.try_emplace(case_name_of(row), names.size()).first->second, &row});
  }
  std::ranges::stable_sort(placed, {}, &PlacedRow::place);
  return placed;
}

}  // namespace

std::optional<Run> parse_benchmark_json(std::string text, const std::string& source,
                                        const Metric& metric) {
  bool is_own = false;
  auto file = parse_benchmark_rows(std::move(text), source, metric.name, is_own);
  return file ? std::optional(run_of_rows(std::move(*file), source, metric)) : std::nullopt;
}

Run run_of_rows(BenchmarkRows file, const std::string& source, const Metric& metric,
                const TakeCase& take) {
  Run run = run_in_context(file.context, file.cache_bytes);
  run.metric = metric;

  mark_old_aggregates(file.rows);
  const std::vector<PlacedRow> rows = in_order_of_cases(file.rows, source);
  const RowReader reader(source, metric, release_of(run));
  if (!take && !rows.empty()) run.cases.reserve(rows.back().name + 1);
  int occurrence = 0;
  for (auto next = rows.begin(); next != rows.end();) {
    const auto first = next;
    std::vector<const BenchmarkRow*> own;
    for (; next != rows.end() && next->place() == first->place(); ++next) own.push_back(next->row);
    const bool is_namesake = first != rows.begin() && first[-1].name == first->name;
    occurrence = is_namesake ? occurrence + 1 : 1;
    CaseInfo info{benchmark_suite, numbered(std::string(case_name_of(*own[0])), occurrence)};
    info.family = info.name;
    info.reference = info.alone = true;
    info.machine = *run.machine;
    Case item{std::move(info), reader.observe(own)};
    take ? take(std::move(item)) : run.cases.push_back(std::move(item));
  }
  version_namesakes(run.cases);
  return run;
}

}  // namespace tare::formats
