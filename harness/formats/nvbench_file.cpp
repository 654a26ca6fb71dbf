#include "formats/nvbench_file.hpp"

#include <fmt/ranges.h>

#include <boost/endian/conversion.hpp>
#include <cmath>
#include <numeric>
#include <set>

#include "formats/benchmark_file.hpp"
#include "formats/nvbench_states.hpp"
#include "os/files.hpp"

namespace tare::formats {
namespace {

namespace fs = std::filesystem;

/// A sample is one call, and the cost of a job is its mean. So the samples are cut into so many
/// parts in a row, and each part's mean stands for a repetition.
constexpr std::size_t sample_parts = 20;

/// One state's summaries, by the rest of their tags. Those of a benchmark that uses only the CPU
/// stand in for the GPU's.
class Summaries {
 public:
  explicit Summaries(const NvbenchState& state)
      : all_(state.summaries),
        prefix_(all_.contains("nv/cpu_only/time/cpu/mean") ? "nv/cpu_only/" : "nv/cold/") {}

  /// The clock that rates and stored samples come from.
  std::string main_clock() const { return prefix_ == "nv/cold/" ? "time/gpu" : "time/cpu"; }

  std::optional<double> at(const std::string& rest) const { return by_tag(prefix_ + rest); }
  std::optional<double> by_tag(const std::string& tag) const {
    return all_.contains(tag) ? std::optional(all_.at(tag)) : std::nullopt;
  }
  std::optional<double> positive(const std::string& rest) const {
    return is_within_range(at(rest).value_or(0)) ? at(rest) : std::nullopt;
  }

 private:
  const std::map<std::string, double>& all_;
  std::string prefix_;
};

/// A metric's value in one state.
struct StateReading {
  std::optional<double> value;
  std::string clock = {};  ///< That which it follows, if it is known.
  bool is_rate = false;
};

StateReading reading_of(const Summaries& summaries, const Metric& metric) {
  if (metric.is_time()) {
    const std::string clock = metric.is_real_time() ? summaries.main_clock() : "time/cpu";
    const auto seconds = summaries.at(clock + "/mean");
    return {seconds ? std::optional(*seconds * 1e9) : std::nullopt, clock};
  }
  if (metric.name == "bytes_per_second")
    return {summaries.at("bw/global/bytes_per_second"), summaries.main_clock(), true};
  if (metric.name == "items_per_second")
    return {summaries.at("bw/item_rate"), summaries.main_clock(), true};
  return {summaries.by_tag(metric.name)};
}

/// Each part's mean over the whole's. Empty unless `file` holds the samples of this very summary: a
/// later run under the same name may have overwritten them.
std::vector<double> relative_parts(const fs::path& file, std::size_t count, double mean) {
  std::error_code absent;
  if (fs::file_size(file, absent) != count * sizeof(float)) return {};
  const std::string bytes = os::read_file(file);
  std::vector<double> samples(bytes.size() / sizeof(float));
  for (std::size_t k = 0; k != samples.size(); ++k) {
    samples[k] = std::bit_cast<float>(boost::endian::load_little_u32(
        reinterpret_cast<const unsigned char*>(bytes.data()) + k * sizeof(float)));
  }
  const auto relative_mean = [&](std::size_t first, std::size_t end) {
    return std::accumulate(samples.data() + first, samples.data() + end, 0.0) /
           static_cast<double>(end - first) / mean;
  };
  if (!(std::abs(relative_mean(0, samples.size()) - 1) < 1e-5)) return {};
  std::vector<double> parts(std::min(samples.size(), sample_parts));
  for (std::size_t k = 0; k != parts.size(); ++k) {
    parts[k] =
        relative_mean(k * samples.size() / parts.size(), (k + 1) * samples.size() / parts.size());
  }
  return parts;
}

/// Adds what says how far the value may be off: the spread of its samples, and those that were
/// stored.
void add_variation(const NvbenchState& state, const StateReading& reading, const fs::path& path,
                   Observation& seen) {
  const Summaries summaries(state);
  const double value = reading.value.value();
  const auto count =
      static_cast<std::size_t>(std::min(summaries.positive("sample_size").value_or(0), 1e9));
  if (reading.clock.empty() || count < 2) return;

  const double noise = summaries.at(reading.clock + "/stdev/relative").value_or(-1);
  if (noise >= 0 && std::isfinite(noise)) seen.spread = {std::min(noise, 10.0), count};
  if (state.samples_file.empty() || reading.clock != summaries.main_clock()) return;

  // The folder of samples lies beside the file. It may have been renamed with it, or not.
  for (const fs::path& folder :
       {fs::path(path.string() + "-bin"),
        path.parent_path() / state.samples_file.parent_path().filename()}) {
    std::vector<double> parts = relative_parts(folder / state.samples_file.filename(), count,
                                               summaries.at(reading.clock + "/mean").value_or(0));
    for (double& part : parts) part = rounded(reading.is_rate ? value / part : value * part, 6);
    if (parts.empty() || !std::ranges::all_of(parts, is_within_range)) continue;
    const auto [low, high] = std::ranges::minmax(parts);
    seen.time = {value, std::min(value, low), std::max(value, high)};
    seen.time_samples = parts;
    return;
  }
}

Observation observe_state(const NvbenchState& state, const fs::path& path, const Metric& metric) {
  if (const auto& reason = state.skip_reason) {
    // nvbench stores a benchmark that threw as skipped.
    if (reason->starts_with("Unexpected error"))
      return {Outcome::failed, {{NoteCode::error, *reason}}};
    return {Outcome::skipped,
            {{NoteCode::skip, reason->empty() ? "no reason was given" : *reason}}};
  }
  const Summaries summaries(state);
  const StateReading reading = reading_of(summaries, metric);
  if (!reading.value) return {Outcome::skipped, {note(NoteCode::no_metric, metric.name)}};

  Observation seen;
  if (const auto items = summaries.positive("bw/item_rate"))
    seen.counters["items_per_second"] = *items;
  if (const auto bytes = summaries.positive("bw/global/bytes_per_second")) {
    seen.bandwidth = {rounded(*bytes / 1e9, 4), std::nullopt};
    if (const auto share = summaries.positive("bw/global/utilization"))
      seen.bandwidth->share_of_peak = rounded(*share, 3);
  }
  const double value = *reading.value;
  if (!is_within_range(value) && !(value == 0 && reading.clock.empty())) {
    seen.notes.push_back({NoteCode::unusable, "it has no usable mean of " + metric.name});
    return seen;
  }
  seen.time = {value, value, value};
  add_variation(state, reading, path, seen);
  // Its CPU time has no samples, so the mean stands beside each.
  const auto other =
      reading_of(summaries, {metric.is_real_time() ? "cpu_time" : "real_time"}).value;
  if (metric.is_time() && is_within_range(other.value_or(0)))
    seen.other_clock.assign(std::max<std::size_t>(seen.time_samples.size(), 1), *other);
  return seen;
}

std::string model_prefix(const std::string& gpu) { return gpu + ", "; }

}  // namespace

Run read_nvbench(const Json& json, const fs::path& path, const Metric& metric) {
  const auto [program, states] = read_nvbench_states(json, path.string());
  std::set<std::string> models;
  for (const NvbenchState& state : states) models.insert(state.gpu);
  Run run;
  run.cases.reserve(states.size());
  run.metric = metric;
  run.machine = MachineClass{"", fmt::format("{}", fmt::join(models, " and ")), "", ""};

  std::set<std::pair<std::string, std::string>> taken;
  for (const NvbenchState& state : states) {
    std::string name = state.benchmark;
    for (const auto& [axis, value] : state.axes) name += "/" + axis + ":" + suite::to_string(value);
    CaseInfo info{program.empty() ? "nvbench" : program, name, state.benchmark, "", state.axes};
    if (models.size() > 1) info.suite.insert(0, model_prefix(state.gpu));
    for (int occurrence = 2; !taken.insert(info.identity()).second; ++occurrence)
      info.name = numbered(name, occurrence);
    info.reference = info.alone = true;
    info.machine.gpu = state.gpu;
    run.cases.push_back({std::move(info), observe_state(state, path, metric)});
  }
  return run;
}

void rename_nvbench_suite(CaseInfo& info, const std::string& name) {
  const std::string prefix = model_prefix(info.machine.gpu);
  info.suite = (info.suite.starts_with(prefix) ? prefix : "") + name;
}

}  // namespace tare::formats
