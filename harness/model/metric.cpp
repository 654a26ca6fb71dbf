#include "model/metric.hpp"

#include "model/error.hpp"

namespace tare {
namespace {

bool instructions_differ(double fewer, double more, bool, double) {
  return more > fewer * (1 + instruction_threshold);
}

/// A count that varies between calls, as a growing vector's does, depends on how many were made.
bool allocations_differ(double fewer, double more, bool steady, double) {
  return more > fewer * (steady ? 1 + 1e-9 : 2);
}

/// Registers are handed out in eights, so only those steps cost occupancy.
bool registers_differ(double fewer, double more, bool, double threshold) {
  return static_cast<long>(fewer + 7) / 8 != static_cast<long>(more + 7) / 8 &&
         more > fewer * (1 + threshold);
}

std::string allocations_phrase(const Counts& counts) {
  const double calls = counts.at("allocations");
  return fmt::format(
      "{:.6g} allocation{} ({}) per operation", calls, calls == 1 ? "" : "s",
      in_bytes(counts.contains("allocated_bytes") ? counts.at("allocated_bytes") : 0));
}

std::string store_phrase(const Counts& counts) {
  return fmt::format("its widest global store is {:g} bytes", counts.at("widest_store"));
}

CountedMetric memory_figure(const Metric& metric) {
  return {.metric = metric,
          .of_memory = true,
          .worse = NoteCode::more_memory,
          .better = NoteCode::less_memory,
          .over_budget = NoteCode::memory_over_budget,
          .spell = in_bytes};
}

CountedMetric kernel_figure(CountedMetric figure) {
  figure.of_kernel = true;
  figure.worse = NoteCode::kernel_worse;
  figure.better = NoteCode::kernel_better;
  figure.over_budget = NoteCode::kernel_over_budget;
  return figure;
}

}  // namespace

const std::vector<CountedMetric>& counted_metrics() {
  static const std::vector<CountedMetric> metrics = {
      {.metric = {"instructions", "instructions per operation"},
       .role = CountedMetric::noted,
       .worse = NoteCode::more_instructions,
       .differ = instructions_differ},
      {.metric = {"allocations", "allocations"},
       .worse = NoteCode::more_allocations,
       .better = NoteCode::fewer_allocations,
       .over_budget = NoteCode::allocations_over_budget,
       .differ = allocations_differ,
       .phrase = allocations_phrase,
       .spell = [](double calls) { return fmt::format("{:.6g}", calls); }},
      memory_figure({"allocated_bytes", "allocated per operation"}),
      memory_figure({"peak_bytes", "held at the peak of a call"}),
      memory_figure({"kept_bytes", "kept after each call"}),
      {.metric = {"first_call_ns", "more for its first call"},
       .role = CountedMetric::paired,
       .worse = NoteCode::slower_first_call,
       .spell = [](double nanoseconds) { return fmt::format("{:.4g} ms", nanoseconds * 1e-6); }},
      kernel_figure({.metric = {"registers", "registers"}, .differ = registers_differ}),
      kernel_figure({.metric = {"stack", "bytes of stack"}}),
      kernel_figure({.metric = {"spills", "bytes of spills"}}),
      kernel_figure({.metric = {"widest_store", "bytes a store", true}, .phrase = store_phrase}),
  };
  return metrics;
}

std::string CountedMetric::describe(const Counts& counts) const {
  return phrase != nullptr ? phrase(counts) : spell(counts.at(metric.name)) + " " + metric.unit;
}

double Metric::worsening(double now, double before) const {
  if (higher_is_better) std::swap(now, before);
  return now == before ? 1 : before == 0 ? from_zero : now == 0 ? 1 / from_zero : now / before;
}

void Metric::require_direction() const {
  if (!direction_assumed) return;
  throw InputError(fmt::format(
      "which way is better for {0}? Give --metric {0}:higher or --metric {0}:lower", name));
}

bool is_name_of_rate(const std::string& name) {
  return name.ends_with("_per_second") || name.ends_with("/s");
}

Metric parse_metric(const std::string& text) {
  const bool directed = text.ends_with(":higher") || text.ends_with(":lower");
  const std::string name = directed ? text.substr(0, text.rfind(':')) : text;
  const bool time = name == "real_time" || name == "cpu_time";
  const bool rate = is_name_of_rate(name);
  const bool is_cost = name == "peak_memory" ||
                       (name.starts_with("nv/") && name.find("/time/") != std::string::npos);
  return {name, time ? "ns" : "", directed ? text.ends_with(":higher") : rate,
          !directed && !rate && !time && !is_cost};
}

}  // namespace tare
