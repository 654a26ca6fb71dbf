// Writes a run as Google Benchmark's JSON, for `tare export`.
#include <cmath>
#include <numeric>

#include "formats/benchmark_file.hpp"
#include "formats/fields.hpp"

namespace tare::formats {
namespace {

Json timed_row(Json row, const Observation& item, double nanoseconds) {
  // Only the wall clock is measured. Readers expect both columns.
  row["real_time"] = row["cpu_time"] = nanoseconds;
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

void add_rows(const Observation& item, const std::string& name, std::size_t family,
              std::vector<Json>& rows) {
  std::vector<double> samples = item.time_samples;
  if (samples.empty()) samples = {item.time.value().value};
  Json row = {{"name", name},
              {"family_index", family},
              {"per_family_instance_index", 0},
              {"run_name", name},
              {"run_type", "iteration"},
              {"repetitions", samples.size()},
              {"repetition_index", 0},
              {"threads", 1},
              {"iterations", 1}};
  for (std::size_t k = 0; k != samples.size(); ++k) {
    row["repetition_index"] = k;
    rows.push_back(timed_row(row, item, samples[k]));
  }
  if (samples.size() < 2) return;

  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  double squares = 0;
  for (const double sample : samples) squares += (sample - mean) * (sample - mean);
  row.erase("repetition_index");
  for (const auto& [aggregate, value] : {std::pair<std::string, double>{"mean", mean},
                                         {"median", statistics::median(samples)},
                                         {"stddev", std::sqrt(squares / (count - 1))}}) {
    row.update({{"name", (name + "_").append(aggregate)},
                {"run_type", "aggregate"},
                {"aggregate_name", aggregate},
                {"aggregate_unit", "time"},
                {"iterations", samples.size()}});
    rows.push_back(timed_row(row, aggregate == "stddev" ? Observation() : item, value));
  }
}

}  // namespace

std::string to_benchmark_json(const Run& run) {
  if (!run.metric.is_time()) {
    throw InputError("these results hold " + run.metric.name + ", and no times to export");
  }
  const bool several = !run.is_one_suite();
  std::vector<Json> rows;
  std::size_t family = 0;
  for (const Case& item : run.cases) {
    // The format gives a failed case a time of 0, which compare.py takes for a speed-up, and a row
    // without a time crashes it.
    if (!item.head.measured() || !item.head.time) continue;
    add_rows(item.head, (several ? item.info.suite + "/" : "") + item.info.name, family++, rows);
  }
  const Machine machine = run.machine.value_or(Machine());
  const Json context = {{"date", run.date},         {"executable", "tare"},
                        {"json_schema_version", 1}, {"commit", run.commit},
                        {"cpu", machine.cpu},       {"compiler", machine.compiler},
                        {"flags", machine.flags}};
  return dump_with_list({{"context", context}}, "benchmarks", rows);
}

}  // namespace tare::formats
