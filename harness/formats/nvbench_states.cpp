#include "formats/nvbench_states.hpp"

#include <charconv>
#include <cmath>

namespace tare::formats {
namespace {

/// Until 2022 a summary had only a title.
constexpr std::array<std::pair<std::string_view, const char*>, 9> tags_of_titles = {{
    {"Number of Samples (Cold)", "nv/cold/sample_size"},
    {"Average GPU Time (Cold)", "nv/cold/time/gpu/mean"},
    {"GPU Relative Standard Deviation (Cold)", "nv/cold/time/gpu/stdev/relative"},
    {"Average CPU Time (Cold)", "nv/cold/time/cpu/mean"},
    {"CPU Relative Standard Deviation (Cold)", "nv/cold/time/cpu/stdev/relative"},
    {"Element Throughput", "nv/cold/bw/item_rate"},
    {"Average Global Memory Throughput", "nv/cold/bw/global/bytes_per_second"},
    {"Percent Peak Global Memory Throughput", "nv/cold/bw/global/utilization"},
    {"Average GPU Time (Batch)", "nv/batch/time/gpu/mean"},
}};

using Entries = std::vector<std::pair<std::string, Fields>>;

/// The objects under `key`, with their names. They are a list, or until 2022 an object that is
/// keyed by the names. Where there are none, nvbench writes null.
Entries entries_of(const Fields& parent, const char* key) {
  if (!parent.has(key)) return {};
  if (parent.json().at(key).is_object()) return parent.object(key).members();
  Entries entries;
  for (const Fields& entry : parent.objects(key))
    entries.emplace_back(entry.text_or("tag", entry.text_or("name", "")), entry);
  return entries;
}

/// A "value" is a number, or from late in 2021 on the text of one. Null was a number that is not
/// finite.
template <class Number>
std::optional<Number> value_in(const Fields& entry) {
  if (!entry.has("value")) return std::nullopt;
  const Json& value = entry.json().at("value");
  const std::string text = value.is_string() ? value.get<std::string>() : dump(value);
  Number number = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return std::nullopt;
  return number;
}

AxisValue axis_value_in(const Fields& entry) {
  const std::string type = entry.text("type");
  if (type == "int64") {
    if (const auto whole = value_in<std::int64_t>(entry)) return *whole;
  } else if (type == "float64") {
    // Its ranges add steps up, so that 0.0003 may be 0.00030000000000000003.
    if (const auto real = value_in<double>(entry)) return fmt::format("{:.12g}", *real);
  } else {
    return entry.text("value");
  }
  entry.refuse("\"value\" must be a number of the type " + type);
}

void add_summary(std::string tag, const Fields& summary, NvbenchState& state) {
  for (const auto& [title, its_tag] : tags_of_titles) {
    if (tag == title) tag = its_tag;
  }
  Entries values = entries_of(summary, summary.has("data") ? "data" : "values");
  if (summary.has("value")) values.emplace_back("value", summary.object("value"));
  for (const auto& [name, entry] : values) {
    if (name == "value") state.summaries[tag] = value_in<double>(entry).value_or(std::nan(""));
    if (name == "filename" && tag.ends_with("/sample_times"))
      state.samples_file = entry.text("value");
  }
}

NvbenchState read_state(const Fields& fields, const std::string& benchmark,
                        const std::map<Json, std::string>& gpus) {
  NvbenchState state{benchmark};
  for (const auto& [axis, entry] : entries_of(fields, "axis_values"))
    state.axes.emplace_back(axis, axis_value_in(entry));
  const auto gpu = gpus.find(fields.json().value("device", Json()));
  state.gpu = gpu != gpus.end() && !gpu->second.empty() ? gpu->second : "unknown";
  if (fields.flag("is_skipped")) state.skip_reason = fields.text_or("skip_reason", "");
  for (const auto& [tag, summary] : entries_of(fields, "summaries"))
    add_summary(tag, summary, state);
  return state;
}

/// Returns the name of the program that wrote the file.
std::string read_meta(const Fields& meta) {
  const int major = meta.object("version").object("json").integer("major");
  if (major > 1) {
    meta.refuse(
        fmt::format("version {} of nvbench's JSON is unknown; this tare reads up to 1", major));
  }
  const std::vector<std::string> words = meta.texts("argv");
  return words.empty() ? "" : std::filesystem::path(words[0]).filename();
}

}  // namespace

NvbenchStates read_nvbench_states(const Json& json, const std::string& source) {
  const Fields root(json, source);
  if (!json.contains("benchmarks"))
    root.refuse(R"(this is no result file: it has no "benchmarks")");
  NvbenchStates file;
  if (root.has("meta")) file.program = read_meta(root.object("meta"));
  std::map<Json, std::string> gpus;
  for (const auto& [name, device] : entries_of(root, "devices")) gpus[device.integer("id")] = name;
  for (const auto& [name, benchmark] : entries_of(root, "benchmarks")) {
    if (name.empty()) benchmark.refuse("\"name\" is missing");
    if (!benchmark.json().contains("states"))
      benchmark.refuse("it has no \"states\", as in a listing; run the benchmark with --json FILE");
    for (const auto& [unused, state] : entries_of(benchmark, nvbench_states_key))
      file.states.push_back(read_state({unpacked(state), state.place()}, name, gpus));
  }
  return file;
}

}  // namespace tare::formats
