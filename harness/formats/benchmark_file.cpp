#include "formats/benchmark_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <ctime>
#include <unordered_map>

#include "formats/benchmark_rows.hpp"

namespace tare::formats {
namespace {

/// Under a twentieth of a clock cycle: the loop was optimised away, or the clock is too coarse.
constexpr double least_nanoseconds = 0.01;

/// Files from before 2019 mark an aggregate only by a suffix, which a case's own name may have too.
void mark_old_aggregates(std::vector<BenchmarkRow>& rows) {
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
    const std::string suffix = row.name.substr(cut + 1);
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

std::string case_name_of(const BenchmarkRow& row) {
  if (!row.run_name.empty()) return row.run_name;
  return row.run_type == "aggregate" ? row.name.substr(0, row.name.rfind('_')) : row.name;
}

/// Works out what the rows of one case show.
class RowReader {
 public:
  RowReader(const std::string& source, const Metric& metric) : source_(source), metric_(metric) {}

  Observation observe(const std::vector<const BenchmarkRow*>& rows) const {
    if (const BenchmarkRow* const worst = first_refusal(rows)) {
      return {worst->outcome,
              {{worst->outcome == Outcome::failed ? NoteCode::error : NoteCode::skip,
                worst->message.empty() ? "no reason was given" : worst->message}}};
    }
    if (std::ranges::none_of(rows, [](auto row) { return row->value.has_value(); })) {
      return {Outcome::skipped, {note(NoteCode::no_metric, metric_.name)}};
    }
    Observation seen;
    take_values(rows, seen);
    take_counters(rows, seen);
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

  double value_of(const BenchmarkRow& row) const {
    const double value = row.value.value_or(std::nan(""));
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
    std::size_t repetitions = 0;
    double stated = 0;
    for (const BenchmarkRow* row : rows) {
      const double value = value_of(*row);
      if (row->run_type == "aggregate") {
        aggregates[row->aggregate.empty() ? row->name.substr(row->name.rfind('_') + 1)
                                          : row->aggregate] = value;
        if (row->repetitions > 0) stated = std::min(row->repetitions, 1e6);
        continue;
      }
      ++repetitions;
      if (usable(value)) seen.time_samples.push_back(value);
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
};

/// The library has written several forms. Those without a zone are taken as UTC.
std::string utc_date(const std::string& text) {
  for (const char* form : {"%Y-%m-%dT%H:%M:%S%z", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S",
                           "%Y/%m/%d-%H:%M:%S", "%m/%d/%y %H:%M:%S"}) {
    std::tm parts{};
    if (strptime(text.c_str(), form, &parts) == nullptr) continue;
    const long offset = parts.tm_gmtoff;
    return iso_date(timegm(&parts) - offset);
  }
  return "";
}

/// The files name no CPU model, and the hosts of a CI service change their names.
Machine machine_of(BenchmarkRows& file) {
  Machine machine;
  machine.cpu = (file.context["num_cpus"].empty() ? "unknown" : file.context["num_cpus"]) + " CPUs";
  for (double& size : file.cache_bytes) size = std::round(size / 1024);
  if (!file.cache_bytes.empty()) {
    machine.cpu += fmt::format(" with caches of {} KiB", fmt::join(file.cache_bytes, ", "));
  }
  machine.flags = file.context["library_build_type"];
  return machine;
}

}  // namespace

std::optional<Run> parse_benchmark_json(std::string text, const std::string& source,
                                        const Metric& metric) {
  auto file = parse_benchmark_rows(std::move(text), source, metric.name);
  if (!file) return std::nullopt;
  Run run;
  run.date = utc_date(file->context["date"]);
  run.host = file->context["host_name"];
  run.machine = machine_of(*file);
  run.metric = metric;

  mark_old_aggregates(file->rows);
  std::vector<std::string> names;
  std::unordered_map<std::string, std::map<double, std::vector<const BenchmarkRow*>>> families;
  for (const BenchmarkRow& row : file->rows) {
    if (row.name.empty()) {
      throw InputError(
          fmt::format(R"({}: benchmarks[{}] has no "name")", source, &row - file->rows.data()));
    }
    if (row.is_fit && (row.name.ends_with("_BigO") || row.name.ends_with("_RMS"))) continue;
    const auto [entry, is_new] = families.try_emplace(case_name_of(row));
    if (is_new) names.push_back(entry->first);
    entry->second[row.family].push_back(&row);
  }
  const RowReader reader(source, metric);
  run.cases.reserve(names.size());
  for (const std::string& name : names) {
    int occurrence = 0;
    for (const auto& [family, rows] : families[name]) {
      CaseInfo info{benchmark_suite, numbered(name, ++occurrence)};
      info.family = info.name;
      info.reference = info.alone = true;
      info.machine = *run.machine;
      run.cases.push_back({std::move(info), reader.observe(rows)});
    }
  }
  return run;
}

std::string numbered(const std::string& name, int occurrence) {
  return occurrence == 1 ? name : fmt::format("{}#{}", name, occurrence);
}

}  // namespace tare::formats
