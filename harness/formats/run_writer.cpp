// Writes a result file or a baseline. Fields that do not apply are left out.
#include <cmath>

#include "formats/case_json.hpp"
#include "formats/result_files.hpp"

namespace tare::formats {
namespace {

/// Whole numbers are written without a fraction.
Json number(double value) {
  if (value == std::floor(value) && std::abs(value) < 1e15) return static_cast<std::int64_t>(value);
  return value;
}

/// An ordered object copies all that it holds whenever it grows.
Json roomy_object(std::size_t fields = 20) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(fields);
  return object;
}

void put(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void put(Json& object, const char* key, const std::optional<double>& value) {
  if (value) object[key] = number(*value);
}

Json encode(const Notes& notes) {
  Json list = Json::array();
  for (const Note& note : notes)
    list.push_back({{"code", note.spelling()}, {"message", note.message}});
  return list;
}

Json encode(const Estimate& estimate, const char* key) {
  Json object = roomy_object(8);
  object[key] = estimate.value;
  object["low"] = estimate.low;
  object["high"] = estimate.high;
  return object;
}

Json encode(const Range& range) {
  return {{"low", number(range.low)}, {"high", number(range.high)}};
}

Json encode(const Frame& frame) {
  Json object = {{"function", frame.function}};
  put(object, "file", frame.file);
  if (frame.line != 0) object["line"] = frame.line;
  return object;
}

/// A budget lists its limits side by side. An observation has a kernel's in an object of their own.
void put_counts(Json& object, const Counts& counts, bool nest_kernel) {
  for (const CountedMetric& count : counted_metrics()) {
    const auto found = counts.find(count.metric.name);
    if (found == counts.end()) continue;
    (count.of_kernel && nest_kernel ? object["kernel"] : object)[found->first] =
        number(found->second);
  }
}

void put_assessment(Json& object, const Assessment& assessment) {
  if (const auto& change = assessment.change) {
    Json& json = object["change"] = encode(change->ratio, "ratio");
    json["basis"] = basis_names[static_cast<int>(change->basis)];
    json["threshold"] = change->threshold;
    if (change->on_host) json["on_host"] = true;
  }
  if (const auto& budget = assessment.budget) {
    Json& json = object["budget"];
    put(json, "overhead", budget->limits.overhead);
    put_counts(json, budget->limits.counts, false);
    json["status"] = status_names[static_cast<int>(budget->status)];
    if (budget->provisional) json["provisional"] = true;
  }
  if (assessment.cause) object["cause"] = encode(*assessment.cause);
  for (const auto& [function, depth, base, head] : assessment.flame) {
    object["flame"].push_back(
        {{"function", function}, {"depth", depth}, {"base", number(base)}, {"head", number(head)}});
  }
}

/// `seen` is an Observation or its HostTime, here and in `put_samples`.
void put_estimates(Json& object, const auto& seen, const char* unit) {
  if (seen.overhead) object["overhead"] = encode(*seen.overhead, "ratio");
  if (seen.time) object["time"] = encode(*seen.time, unit);
}

void put_exact_figures(Json& object, const Observation& seen) {
  put_counts(object, seen.counts, true);
  if (seen.counts_vary) object["allocations_vary"] = true;
  for (const auto& [name, range] : seen.ranges) object["ranges"][name] = encode(range);
  put(object, "label", seen.label);
  for (const auto& [name, value] : seen.counters) object["counters"][name] = number(value);
  for (const auto& [name, details] : seen.counter_details) {
    Json& json = object["counter_details"][name] = encode(details.range);
    put(json, "unit", details.unit);
    json["worse"] = worse_names.at(static_cast<std::size_t>(details.worse));
    if (details.worse != Worse::neither) json["threshold"] = details.threshold;
  }
  if (seen.cores != 0) object["cores"] = seen.cores;
  if (seen.uses_threads) object["uses_threads"] = true;
  if (seen.thread_factor != 0) object["thread_factor"] = seen.thread_factor;
  if (!seen.other_clock.empty()) object["other_clock"] = seen.other_clock;
  put(object, "speed_up", seen.speed_up);
  put(object, "gflop_per_s", seen.gigaflops);
  if (!seen.bandwidth) return;
  object["bandwidth"]["gb_per_s"] = seen.bandwidth->gigabytes_per_second;
  put(object["bandwidth"], "share_of_peak", seen.bandwidth->share_of_peak);
}

void put_samples(Json& object, const auto& seen, const char* unit) {
  if (!seen.time_samples.empty()) object["samples"][unit] = seen.time_samples;
  if (!seen.overhead_samples.empty()) object["samples"]["overhead"] = seen.overhead_samples;
}

void put_host_time(Json& object, const HostTime& host) {
  if (!host.time) return;
  put_estimates(object["host"], host, "ns");
  put_samples(object["host"], host, "ns");
}

}  // namespace

Json encode_machine(const MachineClass& machine) {
  Json object = Json::object();
  for (const auto& [name, member] : machine_fields) put(object, name, machine.*member);
  return object;
}

Json encode_gate(const Gate& gate) {
  return {{"status", static_cast<int>(gate.status)}, {"reasons", encode(gate.reasons)}};
}

Json encode_case(const Case& item, const Run& head) {
  const char* const unit = unit_key(head.metric);
  const CaseInfo& info = item.info;
  Json object = roomy_object();
  object["suite"] = info.suite;
  object["name"] = info.name;
  put(object, "family", info.family);
  put(object, "variant", info.variant);
  Json& axes = object["axes"] = Json::object();
  for (const auto& [axis, value] : info.axes) {
    axes[axis] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  put(object, "size_axis", info.size_axis);
  put(object, "held_against", info.held_against);
  object["version"] = info.version;
  for (const auto& [name, member] : case_flags) {
    if (info.*member) object[name] = true;
  }
  if (item.verdict()) object["verdict"] = name_of(*item.verdict());
  put_estimates(object, item.head, unit);
  put_assessment(object, item.assessment);
  put_exact_figures(object, item.head);
  if (item.head.method != Method::brief)
    object["method"] = method_names.at(static_cast<std::size_t>(item.head.method));
  if (item.touch != Touch::unknown)
    object["touch"] = touch_names.at(static_cast<std::size_t>(item.touch));
  if (!item.notes().empty()) object["notes"] = encode(item.notes());
  put(object, "reason", item.reason);
  if (!item.spent.empty()) object["spent"] = item.spent;
  // A baseline is all of one class, and names it once.
  if (item.verdict() || info.machine != head.machine)
    object["machine"] = encode_machine(info.machine);
  if (item.base) {
    Json& base = object["base"] = roomy_object();
    put_estimates(base, *item.base, unit);
    put_exact_figures(base, *item.base);
    put_host_time(base, item.base->host);
    put_samples(base, *item.base, unit);
  }
  put_host_time(object, item.head.host);
  put_samples(object, item.head, unit);
  if (!item.change_samples.empty()) object["samples"]["change"] = item.change_samples;
  return object;
}

Json encode_head(const Run& run) {
  Json head = {{"format", format_version}};
  for (const auto& [name, member] : run_texts) put(head, name, run.*member);
  if (!run.checksums.empty()) head["checksums"] = run.checksums;
  if (!run.metric.is_real_time()) head["metric"] = run.metric.name;
  if (run.metric != parse_metric(run.metric.name)) {
    head["better"] = run.metric.higher_is_better ? "higher" : "lower";
  }
  if (run.shard) head["shard"] = {{"index", run.shard->index}, {"count", run.shard->count}};
  if (run.seed) head["seed"] = *run.seed;
  put(head, "seconds", run.seconds);
  head["complete"] = run.complete;
  if (run.machine) head["machine"] = encode_machine(*run.machine);
  put(head, "gpu_driver", run.gpu_driver);
  if (!run.notes.empty()) head["notes"] = encode(run.notes);
  if (const auto& mean = run.mean_change)
    (head["mean_change"] = encode(mean->ratio, "ratio"))["cases"] = mean->cases;
  for (const Frame& each : run.unexecuted) head["unexecuted"].push_back(encode(each));
  if (run.gate) head["gate"] = encode_gate(*run.gate);
  return head;
}

std::string to_json(const Run& run) {
  return dump_with_list(encode_head(run), "cases", run.cases,
                        [&](const Case& item) { return encode_case(item, run); });
}

}  // namespace tare::formats
