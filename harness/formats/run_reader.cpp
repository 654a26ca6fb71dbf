#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "formats/case_json.hpp"
#include "formats/run_file.hpp"

namespace tare::results {
namespace {

template <class Enum, std::size_t N>
Enum read_enum(const Fields& fields, const char* key,
               const std::array<std::string_view, N>& names) {
  const auto found = std::find(names.begin(), names.end(), fields.text(key));
  if (found == names.end()) {
    fields.refuse(fmt::format("\"{}\" must be one of {}", key, fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

Machine read_machine(const Fields& fields) {
  Machine machine;
  for (const auto& [name, member] : machine_fields) machine.*member = fields.text_or(name, "");
  return machine;
}

Estimate read_estimate(const Fields& fields, const char* key) {
  const Estimate estimate{fields.number(key), fields.number("low"), fields.number("high")};
  if (!(0 < estimate.low && estimate.low <= estimate.value && estimate.value <= estimate.high)) {
    fields.refuse(fmt::format(R"(expected 0 < "low" <= "{}" <= "high")", key));
  }
  return estimate;
}

std::vector<Note> read_notes(const Fields& fields) {
  std::vector<Note> notes;
  if (!fields.has("notes")) return notes;
  for (const Fields& note : fields.objects("notes")) {
    notes.push_back({note.text("code"), note.text("message")});
  }
  return notes;
}

Coordinates read_axes(const Fields& fields) {
  Coordinates axes;
  for (const auto& [axis, value] : fields.json().items()) {
    if (value.is_number_integer()) {
      axes.emplace_back(axis, value.get<std::int64_t>());
    } else if (value.is_number()) {
      axes.emplace_back(axis, fields.integer(axis.c_str()));
    } else {
      axes.emplace_back(axis, fields.text(axis.c_str()));
    }
  }
  return axes;
}

void read_conclusions(const Fields& fields, Case& item) {
  if (fields.has("verdict")) item.verdict = read_enum<Verdict>(fields, "verdict", verdict_names);
  if (item.verdict == Verdict::failed) item.outcome = Outcome::failed;
  if (item.verdict == Verdict::skipped) item.outcome = Outcome::skipped;
  if (fields.has("change")) {
    const Fields change = fields.object("change");
    item.change = {read_estimate(change, "ratio"), read_enum<Basis>(change, "basis", basis_names),
                   change.number("threshold")};
  }
  if (fields.has("budget")) {
    const Fields budget = fields.object("budget");
    Limits limits;
    for (const auto& [name, member] : limit_fields) limits.*member = budget.optional_number(name);
    item.budget = {limits, read_enum<BudgetStatus>(budget, "status", budget_status_names),
                   budget.flag("provisional")};
  }
}

void read_measurements(const Fields& fields, Measurements& item, const char* unit) {
  if (fields.has("overhead")) item.overhead = read_estimate(fields.object("overhead"), "ratio");
  if (fields.has("time")) item.time = read_estimate(fields.object("time"), unit);
  item.instructions = fields.optional_number("instructions");
  if (fields.has("allocations")) {
    item.allocations = {fields.number("allocations"),
                        fields.optional_number("allocated_bytes").value_or(0),
                        !fields.flag("allocations_vary")};
  }
  if (fields.has("bandwidth")) {
    const Fields bandwidth = fields.object("bandwidth");
    item.bandwidth = {bandwidth.number("gb_per_s"), bandwidth.optional_number("share_of_peak")};
  }
  if (fields.has("kernel")) {
    KernelFacts& facts = item.kernel.emplace();
    for (const KernelField& field : kernel_fields) {
      facts.*field.fact = fields.object("kernel").integer(field.name);
    }
  }
  if (fields.has("samples")) {
    item.time_samples = fields.object("samples").positive_numbers(unit);
    item.overhead_samples = fields.object("samples").positive_numbers("overhead");
  }
  std::vector<double> figures = item.time_samples;
  figures.insert(figures.end(), item.overhead_samples.begin(), item.overhead_samples.end());
  for (const auto& estimate : {item.time, item.overhead}) {
    if (estimate) figures.insert(figures.end(), {estimate->low, estimate->high});
  }
  if (!std::all_of(figures.begin(), figures.end(), is_within_range)) {
    fields.refuse("a time or an overhead is outside the limits of 1e-50 to 1e50");
  }
}

}  // namespace

Case read_case(const Fields& fields, const Run& head) {
  const char* const unit = is_time(head.metric) ? "ns" : "value";
  Case item;
  item.suite = fields.text("suite");
  item.name = fields.text("name");
  item.family = fields.text_or("family", "");
  item.variant = fields.text_or("variant", "");
  item.axes = read_axes(fields.object("axes"));
  item.version = fields.integer("version");
  item.reference = fields.flag("reference");
  item.alone = fields.flag("alone");
  item.starred = fields.flag("starred");
  item.custom_size = fields.flag("custom_size");
  item.machine = head.machine && !fields.has("machine") ? *head.machine
                                                        : read_machine(fields.object("machine"));
  read_conclusions(fields, item);
  read_measurements(fields, item, unit);
  if (fields.has("base")) read_measurements(fields.object("base"), item.base.emplace(), unit);
  if (fields.has("samples"))
    item.change_samples = fields.object("samples").positive_numbers("change");
  item.notes = read_notes(fields);
  item.reason = fields.text_or("reason", "");
  return item;
}

Run read_head(const Fields& fields) {
  fields.require_format(format_version);

  Run run;
  for (const auto& [name, member] : run_text_fields) run.*member = fields.text_or(name, "");
  if (fields.has("shard")) {
    const Fields shard = fields.object("shard");
    run.shard = {shard.integer("index"), shard.integer("count")};
    if (run.shard->index < 1 || run.shard->index > run.shard->count) {
      shard.refuse(R"(expected 1 <= "index" <= "count")");
    }
  }
  if (fields.optional_number("seed")) run.seed = fields.json().at("seed").get<std::uint64_t>();
  run.seconds = fields.optional_number("seconds");
  run.complete = fields.flag("complete", true);
  if (fields.has("machine")) run.machine = read_machine(fields.object("machine"));
  run.gpu_driver = fields.text_or("gpu_driver", "");
  run.notes = read_notes(fields);
  return run;
}

Run read_run(const std::filesystem::path& path) {
  const Json json = read_json(path);
  const Fields fields(json, path.string());
  Run run = read_head(fields);
  if (fields.has("runs")) fields.refuse("this is a history, and not the result of a run");
  std::set<std::pair<std::string, std::string>> seen;
  for (const Fields& entry : fields.objects("cases")) {
    const Case& item = run.cases.emplace_back(read_case(entry, run));
    if (!seen.emplace(item.suite, item.name).second) entry.refuse(item.name + " is listed twice");
  }
  return run;
}

}  // namespace tare::results
