// Writes a run as Google Benchmark's JSON, for `tare export`.
#include <cmath>
#include <numeric>

#include "formats/benchmark_file.hpp"
#include "formats/fields.hpp"

namespace tare::formats {
namespace {

/// The values of one of a case's two clocks, by the name of its column.
using Clocks = std::map<std::string, std::vector<double>>;

/// Readers expect both columns. Where only one clock was read, it stands for the other too.
Clocks clocks_of(const Observation& item, const Metric& metric) {
  std::vector<double> samples = item.time_samples;
  if (samples.empty()) samples = {item.time.value().value};
  const bool has_both = item.other_clock.size() == samples.size();
  return {{metric.is_real_time() ? "cpu_time" : "real_time", has_both ? item.other_clock : samples},
          {metric.is_real_time() ? "real_time" : "cpu_time", samples}};
}

double aggregate_of(const std::vector<double>& samples, std::string_view aggregate) {
  if (aggregate == "median") return statistics::median(samples);
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  return aggregate == "mean" ? mean : std::sqrt(squares / (count - 1));
}

Json with_figures(Json row, const Observation& item) {
  row["real_time"] = row["cpu_time"] = 0;
  row["time_unit"] = "ns";
  // A counter's name may be any text, and must not replace one of the columns.
  for (const auto& [name, value] : item.counters) row.emplace(name, value);
  if (!item.label.empty()) row["label"] = item.label;
  if (item.counts.contains("allocations")) row["allocs_per_iter"] = item.counts.at("allocations");
  if (item.overhead) row["overhead"] = item.overhead->value;
  if (item.counts.contains("instructions")) row["instructions"] = item.counts.at("instructions");
  if (item.bandwidth) row["bytes_per_second"] = item.bandwidth->gigabytes_per_second * 1e9;
  return row;
}

void write_rows(const Observation& item, const Clocks& clocks, const std::string& name,
                std::size_t family, const std::function<void(const Json&)>& write) {
  const std::size_t count = clocks.at("real_time").size();
  Json row = {{"name", name},
              {"family_index", family},
              {"per_family_instance_index", 0},
              {"run_name", name},
              {"run_type", "iteration"},
              {"repetitions", count},
              {"repetition_index", 0},
              {"threads", 1},
              {"iterations", 1}};
  Json repetition = with_figures(row, item);
  for (std::size_t k = 0; k != count; ++k) {
    repetition["repetition_index"] = k;
    for (const auto& [column, samples] : clocks) repetition[column] = samples[k];
    write(repetition);
  }
  if (count < 2) return;

  row.erase("repetition_index");
  for (const std::string aggregate : {"mean", "median", "stddev"}) {
    row.update({{"name", (name + "_").append(aggregate)},
                {"run_type", "aggregate"},
                {"aggregate_name", aggregate},
                {"aggregate_unit", "time"},
                {"iterations", count}});
    Json whole = with_figures(row, aggregate == "stddev" ? Observation() : item);
    for (const auto& [column, samples] : clocks) whole[column] = aggregate_of(samples, aggregate);
    write(whole);
  }
}

}  // namespace

BenchmarkWriter::BenchmarkWriter(const Run& run, bool names_start_with_suite, os::Sink sink)
    : metric_(run.metric), names_start_with_suite_(names_start_with_suite), sink_(std::move(sink)) {
  if (!run.metric.is_time()) {
    throw InputError("these results hold " + run.metric.name + ", and no times to export");
  }
  const MachineClass machine = run.machine.value_or(MachineClass());
  const Json context = {{"date", run.date},         {"executable", "tare"},
                        {"json_schema_version", 1}, {"commit", run.commit},
                        {"cpu", machine.cpu},       {"compiler", machine.compiler},
                        {"flags", machine.flags}};
  sink_("{\n  \"context\": " + dump(context) + ",\n  \"benchmarks\": [");
}

void BenchmarkWriter::add(const Case& item) {
  // The format gives a failed case a time of 0, which compare.py takes for a speed-up, and a row
  // without a time crashes it.
  if (!item.head.measured() || !item.head.time) return;
  const std::string name = (names_start_with_suite_ ? item.info.suite + "/" : "") + item.info.name;
  write_rows(item.head, clocks_of(item.head, metric_), name, families_++, [&](const Json& row) {
    sink_(fmt::format("{}\n    {}", std::exchange(separator_, ","), dump(row)));
  });
}

void BenchmarkWriter::finish() { sink_("\n  ]\n}\n"); }

}  // namespace tare::formats
