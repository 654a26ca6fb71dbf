#include <fmt/format.h>

#include <cmath>

#include "formats/case_json.hpp"
#include "formats/run_file.hpp"

namespace tare::results {
namespace {

/// Whole numbers are written without a fraction.
Json number(double value) {
  if (value == std::floor(value) && value < 1e15) return static_cast<std::int64_t>(value);
  return value;
}

void put(Json& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

void put(Json& object, const char* key, const std::optional<double>& value) {
  if (value) object[key] = number(*value);
}

void put(Json& object, const char* key, const std::vector<Note>& notes) {
  for (const Note& note : notes) {
    object[key].push_back({{"code", note.code}, {"message", note.message}});
  }
}

Json encode(const Estimate& estimate, const char* key) {
  return {{key, estimate.value}, {"low", estimate.low}, {"high", estimate.high}};
}

void put_conclusions(Json& object, const Case& item) {
  if (item.change) {
    Json& change = object["change"] = encode(item.change->ratio, "ratio");
    change["basis"] = basis_names.at(static_cast<std::size_t>(item.change->basis));
    change["threshold"] = item.change->threshold;
  }
  if (item.budget) {
    Json& budget = object["budget"];
    for (const auto& [name, member] : limit_fields) put(budget, name, item.budget->limits.*member);
    budget["status"] = budget_status_names.at(static_cast<std::size_t>(item.budget->status));
    if (item.budget->provisional) budget["provisional"] = true;
  }
}

/// `unit` is the key of the times, or of a counter's values.
void put_estimates(Json& object, const Measurements& item, const char* unit) {
  if (item.overhead) object["overhead"] = encode(*item.overhead, "ratio");
  if (item.time) object["time"] = encode(*item.time, unit);
}

void put_counts(Json& object, const Measurements& item) {
  put(object, "instructions", item.instructions);
  if (item.allocations) {
    object["allocations"] = number(item.allocations->count);
    object["allocated_bytes"] = number(item.allocations->bytes);
    if (!item.allocations->steady) object["allocations_vary"] = true;
  }
  if (item.bandwidth) {
    object["bandwidth"]["gb_per_s"] = item.bandwidth->gigabytes_per_second;
    put(object["bandwidth"], "share_of_peak", item.bandwidth->share_of_peak);
  }
  if (item.kernel) {
    for (const KernelField& field : kernel_fields) {
      object["kernel"][field.name] = *item.kernel.*field.fact;
    }
  }
}

void put_samples(Json& object, const Measurements& item, const char* unit) {
  if (!item.time_samples.empty()) object["samples"][unit] = item.time_samples;
  if (!item.overhead_samples.empty()) object["samples"]["overhead"] = item.overhead_samples;
}

}  // namespace

Json encode_machine(const Machine& machine) {
  Json object = Json::object();
  for (const auto& [name, member] : machine_fields) put(object, name, machine.*member);
  return object;
}

Json encode_case(const Case& item, const Run& head) {
  const char* const unit = is_time(head.metric) ? "ns" : "value";
  Json object = {{"suite", item.suite}, {"name", item.name}};
  put(object, "family", item.family);
  put(object, "variant", item.variant);
  Json& axes = object["axes"] = Json::object();
  for (const auto& [axis, value] : item.axes) {
    axes[axis] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  object["version"] = item.version;
  if (item.reference) object["reference"] = true;
  if (item.alone) object["alone"] = true;
  if (item.starred) object["starred"] = true;
  if (item.custom_size) object["custom_size"] = true;
  if (item.verdict) object["verdict"] = name_of(*item.verdict);
  put_estimates(object, item, unit);
  put_conclusions(object, item);
  put_counts(object, item);
  put(object, "notes", item.notes);
  put(object, "reason", item.reason);
  // A baseline is all of one class, and names it once.
  if (item.verdict || item.machine != head.machine)
    object["machine"] = encode_machine(item.machine);
  if (item.base) {
    Json& base = object["base"] = Json::object();
    put_estimates(base, *item.base, unit);
    put_counts(base, *item.base);
    put_samples(base, *item.base, unit);
  }
  put_samples(object, item, unit);
  if (!item.change_samples.empty()) object["samples"]["change"] = item.change_samples;
  return object;
}

std::string iso_date(std::time_t time) {
  std::array<char, 64> text{};
  std::tm parts{};
  gmtime_r(&time, &parts);
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

double rounded(double value, int digits) {
  return std::stod(fmt::format("{:.{}g}", value, digits));
}

Json encode_head(const Run& run) {
  Json head = {{"format", format_version}};
  for (const auto& [name, member] : run_text_fields) put(head, name, run.*member);
  if (run.shard) head["shard"] = {{"index", run.shard->index}, {"count", run.shard->count}};
  if (run.seed) head["seed"] = *run.seed;
  put(head, "seconds", run.seconds);
  head["complete"] = run.complete;
  if (run.machine) head["machine"] = encode_machine(*run.machine);
  put(head, "gpu_driver", run.gpu_driver);
  put(head, "notes", run.notes);
  return head;
}

std::string to_json(const Run& run) {
  std::vector<Json> cases;
  cases.reserve(run.cases.size());
  for (const Case& item : run.cases) cases.push_back(encode_case(item, run));
  return dump_with_list(encode_head(run), "cases", cases);
}

}  // namespace tare::results
