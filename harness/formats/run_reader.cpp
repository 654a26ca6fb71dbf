// Reads the parts of a result file or a baseline. Fields that it does not know are ignored.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/case_json.hpp"
#include "model/parameters.hpp"

namespace tare::formats {
namespace {

template <class Enum, std::size_t N>
Enum read_enum(const Fields& fields, const char* key,
               const std::array<std::string_view, N>& names) {
  const auto found = std::ranges::find(names, fields.text(key));
  if (found == names.end()) {
    fields.refuse(fmt::format("\"{}\" must be one of {}", key, fmt::join(names, ", ")));
  }
  return static_cast<Enum>(found - names.begin());
}

Estimate read_estimate(const Fields& fields, const char* key, bool may_be_zero = false) {
  const Estimate estimate{fields.number(key), fields.number("low"), fields.number("high")};
  if (!((may_be_zero || 0 < estimate.low) && estimate.low <= estimate.value &&
        estimate.value <= estimate.high)) {
    fields.refuse(fmt::format(R"(expected 0 < "low" <= "{}" <= "high")", key));
  }
  return estimate;
}

Notes read_notes(const Fields& fields, const char* key = "notes") {
  Notes notes;
  for (const Fields& note : fields.has(key) ? fields.objects(key) : std::vector<Fields>()) {
    notes.push_back(stored_note(note.text("code"), note.text("message")));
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

CaseInfo read_info(const Fields& fields, const Run& head) {
  CaseInfo info{fields.text("suite"),
                fields.text("name"),
                fields.text_or("family", ""),
                fields.text_or("variant", ""),
                read_axes(fields.object("axes")),
                fields.integer("version")};
  for (const auto& [name, member] : case_flags) info.*member = fields.flag(name);
  info.size_axis = fields.text_or("size_axis", "");
  info.kernel = fields.has("kernel");
  const bool inherits = head.machine && !fields.has("machine");
  info.machine = inherits ? *head.machine : read_machine(fields.object("machine"));
  info.held_against = fields.text_or("held_against", "");
  if (info.axes.empty()) read_parameters(info);  // Earlier releases did not.
  return info;
}

Frame read_frame(const Fields& fields) {
  return {fields.text("function"), fields.text_or("file", ""),
          fields.has("line") ? fields.integer("line") : 0};
}

std::vector<FlameBox> read_flame(const Fields& fields) {
  std::vector<FlameBox> boxes;
  for (const Fields& each : fields.objects("flame")) {
    const int deepest = boxes.empty() ? 0 : std::min(boxes.back().depth + 1, deepest_flame - 1);
    const FlameBox& box = boxes.emplace_back(FlameBox{each.text("function"), each.integer("depth"),
                                                      each.number("base"), each.number("head")});
    if (box.depth > deepest)
      each.refuse(fmt::format(R"(expected a "depth" of at most {})", deepest));
    if (std::max(box.base, box.head) > 1e50) each.refuse("a time is over the limit of 1e50");
  }
  return boxes;
}

Assessment read_assessment(const Fields& fields) {
  Assessment read;
  if (fields.has("verdict")) read.verdict = read_enum<Verdict>(fields, "verdict", verdict_names);
  if (fields.has("change")) {
    const Fields change = fields.object("change");
    read.change = {read_estimate(change, "ratio"), read_enum<Basis>(change, "basis", basis_names),
                   change.number("threshold"), change.flag("on_host")};
  }
  if (fields.has("budget")) {
    const Fields budget = fields.object("budget");
    read.budget = {{budget.optional_number("overhead"), read_limits(budget)},
                   read_enum<BudgetStatus>(budget, "status", status_names),
                   budget.flag("provisional")};
  }
  return read;
}

Counts read_counters(const Fields& fields) {
  Counts counters;
  for (const auto& [name, value] : fields.json().items()) {
    if (!value.is_number()) fields.refuse(fmt::format("the counter {:.60} must be a number", name));
    counters[name] = value;
  }
  return counters;
}

Range read_range(const Fields& fields) {
  const Json& json = fields.json();
  const Json low = json.value("low", Json());
  const Json high = json.value("high", Json());
  if (!low.is_number() || !high.is_number() || low > high)
    fields.refuse(R"(expected the numbers "low" <= "high")");
  return {low, high};
}

void read_own_counters(const Fields& fields, Observation& seen) {
  if (fields.has("counters")) seen.counters = read_counters(fields.object("counters"));
  if (!fields.has("counter_details")) return;
  for (const auto& [name, details] : fields.object("counter_details").members()) {
    if (!seen.counters.contains(name)) details.refuse(R"(it has no value in "counters")");
    seen.counter_details[name] = {
        details.text_or("unit", ""), read_enum<Worse>(details, "worse", worse_names),
        details.optional_number("threshold").value_or(0), read_range(details)};
  }
}

/// `seen` is an Observation or its HostTime.
void read_times(const Fields& fields, const Metric& metric, auto& seen) {
  const char* const unit = unit_key(metric);
  const bool may_be_zero = !metric.is_time();
  if (fields.has("overhead")) seen.overhead = read_estimate(fields.object("overhead"), "ratio");
  if (fields.has("time")) seen.time = read_estimate(fields.object("time"), unit, may_be_zero);
  if (fields.has("samples")) {
    seen.time_samples = fields.object("samples").positive_numbers(unit, may_be_zero);
    seen.overhead_samples = fields.object("samples").positive_numbers("overhead");
  }
  const auto is_valid = [&](double value) {
    return is_within_range(value) || (may_be_zero && value == 0);
  };
  const auto fits = [&](const std::vector<double>& samples,
                        const std::optional<Estimate>& summary) {
    return std::ranges::all_of(samples, is_valid) &&
           (!summary || (is_valid(summary->low) && is_valid(summary->high)));
  };
  if (!fits(seen.time_samples, seen.time) || !fits(seen.overhead_samples, seen.overhead)) {
    fields.refuse("a time or an overhead is outside the limits of 1e-50 to 1e50");
  }
}

Observation read_observation(const Fields& fields, const Metric& metric) {
  Observation seen;
  read_times(fields, metric, seen);
  const bool is_kernel = fields.has("kernel");
  for (const CountedMetric& count : counted_metrics()) {
    const char* const name = count.metric.name.c_str();
    if (count.of_kernel ? !is_kernel : !fields.has(name)) continue;
    seen.counts[name] =
        count.of_kernel ? fields.object("kernel").integer(name) : fields.number(name);
  }
  seen.counts_vary = fields.flag("allocations_vary");
  if (fields.has("ranges")) {
    for (const auto& [name, range] : fields.object("ranges").members())
      seen.ranges[name] = read_range(range);
  }
  seen.label = fields.text_or("label", "");
  read_own_counters(fields, seen);
  if (fields.has("cores")) seen.cores = fields.integer("cores");
  seen.uses_threads = fields.flag("uses_threads");
  seen.thread_factor = fields.optional_number("thread_factor").value_or(0);
  if (seen.thread_factor != 0 && !(seen.thread_factor >= 1e-6 && seen.thread_factor <= 1e6))
    fields.refuse(R"("thread_factor" is outside the limits of 1e-6 to 1e6)");
  seen.other_clock = fields.positive_numbers("other_clock", true);
  seen.speed_up = fields.optional_number("speed_up");
  seen.gigaflops = fields.optional_number("gflop_per_s");
  if (fields.has("bandwidth")) {
    const Fields bandwidth = fields.object("bandwidth");
    seen.bandwidth = {bandwidth.number("gb_per_s"), bandwidth.optional_number("share_of_peak")};
  }
  if (fields.has("host")) read_times(fields.object("host"), Metric(), seen.host);
  return seen;
}

/// A file gives the state of the check only in its notes, and one of release 0.3.0 the method too.
void read_method(const Fields& fields, Observation& seen) {
  const auto has = [&](NoteCode code) { return has_note(seen.notes, code); };
  if (has(NoteCode::no_ordinary_run)) seen.check = Check::pending;
  if (has(NoteCode::may_be_uneven)) seen.check = Check::doubtful;
  if (has(NoteCode::uneven))
    seen.method = has(NoteCode::after_others) ? Method::in_full_run : Method::at_full_length;
  if (fields.has("method")) seen.method = read_enum<Method>(fields, "method", method_names);
}

}  // namespace

MachineClass read_machine(const Fields& fields) {
  MachineClass machine;
  for (const auto& [name, member] : machine_fields) machine.*member = fields.text_or(name, "");
  return machine;
}

Counts read_limits(const Fields& fields) {
  Counts limits;
  for (const CountedMetric& count : counted_metrics()) {
    const char* const name = count.metric.name.c_str();
    if (count.role == CountedMetric::gated && fields.has(name)) limits[name] = fields.number(name);
  }
  return limits;
}

Case read_case(const Fields& fields, const Run& head) {
  Case item{read_info(fields, head), read_observation(fields, head.metric)};
  if (fields.has("base")) item.base = read_observation(fields.object("base"), head.metric);
  if (fields.has("samples"))
    item.change_samples = fields.object("samples").positive_numbers("change");
  item.reason = fields.text_or("reason", "");
  item.spent = fields.texts("spent");
  if (fields.has("touch")) item.touch = read_enum<Touch>(fields, "touch", touch_names);

  // A file has one list of notes and no outcome, so the verdict tells what was observed.
  item.assessment = read_assessment(fields);
  if (fields.has("cause")) item.assessment.cause = read_frame(fields.object("cause"));
  if (fields.has("flame")) item.assessment.flame = read_flame(fields);
  item.head.notes = read_notes(fields);
  read_method(fields, item.head);
  if (!item.verdict()) return item;
  item.assessment.notes = item.head.notes;
  std::erase_if(item.head.notes, [](const Note& note) { return !note.is(observed); });
  if (item.verdict() == Verdict::failed) item.head.outcome = Outcome::failed;
  if (item.verdict() == Verdict::skipped) item.head.outcome = Outcome::skipped;
  if (item.verdict() == Verdict::missing) item.head.outcome = Outcome::missing;
  return item;
}

Run read_head(const Fields& fields) {
  fields.require_format();
  Run run;
  for (const auto& [name, member] : run_texts) run.*member = fields.text_or(name, "");
  if (fields.has("checksums")) {
    const Fields checksums = fields.object("checksums");
    for (const auto& entry : checksums.json().items())
      run.checksums[entry.key()] = checksums.text(entry.key().c_str());
  }
  if (const std::string name = fields.text_or("metric", ""); !name.empty()) {
    run.metric = parse_metric(fields.has("better") ? name + ":" + fields.text("better") : name);
  }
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
  for (const Fields& each :
       fields.has("unexecuted") ? fields.objects("unexecuted") : std::vector<Fields>()) {
    run.unexecuted.push_back(read_frame(each));
  }
  if (fields.has("mean_change")) {
    const Fields mean = fields.object("mean_change");
    run.mean_change = {read_estimate(mean, "ratio"),
                       static_cast<std::size_t>(mean.integer("cases"))};
  }
  if (fields.has("gate")) {
    const Fields gate = fields.object("gate");
    run.gate = {static_cast<Status>(gate.integer("status")), read_notes(gate, "reasons")};
  }
  return run;
}

}  // namespace tare::formats
