#include "report/drawn.hpp"

#include <unordered_map>

#include "formats/case_json.hpp"
#include "formats/result_files.hpp"
#include "report/history_digest.hpp"
#include "report/sweeps.hpp"
#include "report/trend.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

using formats::Json;

void make_printable(Json& json) {
  if (json.is_string()) json = printable(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (Json& value : json) make_printable(value);
  const auto has_odd_key = [](const auto& entry) { return printable(entry.first) != entry.first; };
  if (json.is_array() || std::ranges::none_of(json.get_ref<Json::object_t&>(), has_odd_key)) return;
  Json renamed = Json::object();
  for (const auto& entry : json.items()) renamed[printable(entry.key())] = std::move(entry.value());
  json = std::move(renamed);
}

/// The names that several programs have.
std::set<std::string_view> shared_names(const Run& run) {
  std::unordered_map<std::string_view, std::string_view> first_suites;
  std::set<std::string_view> shared;
  for (const Case& item : run.cases) {
    if (first_suites.emplace(item.info.name, item.info.suite).first->second != item.info.suite)
      shared.insert(item.info.name);
  }
  return shared;
}

void label_case(const Case& item, const std::set<std::string_view>& shared, Json& entry) {
  entry["label"] = (shared.contains(item.info.name) ? item.info.suite + ": " : "") + item.info.name;
  if (!item.assessment.change) return;
  entry["change"]["text"] = change_of_case(item);
  entry["is_finding"] = is_singled_out(item) || (item.verdict() == Verdict::inconclusive
                                                     ? looks_slower(item)
                                                     : needs_attention(item.verdict().value()));
}

Json encode(const std::vector<Sweep>& sweeps) {
  Json list = Json::array();
  for (const auto& [title, axis, cases, ticks, sizes] : sweeps)
    list.push_back(
        {{"title", title}, {"axis", axis}, {"cases", cases}, {"ticks", ticks}, {"sizes", sizes}});
  return list;
}

/// Without a sign, which would contradict the points where higher is better.
std::string shift_in_words(double ratio, const std::string& across = "") {
  if (!across.empty()) return across;
  const std::string size = percent_change(ratio < 0.1 ? 1 / ratio : ratio);
  return size.substr(size.find_first_not_of("+-")) + (ratio > 1 ? " worse" : " better");
}

void label_series(const Case& item, const Series& series, const std::string& machine,
                  const Metric& metric, Json& entry) {
  for (std::size_t k = 0; k != series.steps.size(); ++k) {
    const auto point =
        std::ranges::lower_bound(series.runs, series.steps[k].index) - series.runs.begin();
    const bool is_inside = point > 0 && point < std::ssize(series.values);
    entry["steps"][k]["text"] = shift_in_words(
        series.steps[k].ratio,
        is_inside ? across_zero(series.values[point - 1], series.values[point]) : "");
  }
  if (series.drift) entry["drift"]["text"] = shift_in_words(series.drift->ratio);
  std::vector<std::string> parts;
  if (const auto& change = item.assessment.change)
    parts.push_back(shift_in_words(change->ratio.value, across_zero(item)));
  if (series.basis == Basis::overhead) parts.emplace_back("time over the reference's");
  if (series.basis != Basis::overhead && !metric.is_real_time()) parts.push_back(metric.name);
  if (!machine.empty()) parts.push_back(machine);
  entry["caption"] = parts;
  entry["class_label"] = machine;
  entry["has_stopped"] = item.has_note(NoteCode::class_stopped);
}

}  // namespace

std::string drawn_json(const Run& run) {
  Json json = formats::encode_head(run);
  json["sides"] = run.base.empty() ? "Change against the baseline"
                                   : fmt::format("{} against {}", short_side(run.head, run.commit),
                                                 short_side(run.base, run.base_commit));
  json["worst"] = encode(sweeps_of_changes(run));
  json["sizes"] = encode(sweeps_without_base(run));
  make_printable(json);
  const auto shared = shared_names(run);
  return formats::dump_with_list(json, "cases", run.cases, [&](const Case& item) {
    Json entry = formats::encode_case(item, run);
    label_case(item, shared, entry);
    make_printable(entry);
    return entry;
  });
}

std::string drawn_json(const History& history) {
  Json json = Json::parse(formats::to_json(history));
  const Run& run = history.standing;
  const auto shared = shared_names(run);
  json["sides"] = "Change against an earlier level";
  const std::map<MachineClass, std::string> labels = class_labels(history);
  for (std::size_t k = 0; k != run.cases.size(); ++k) {
    label_case(run.cases[k], shared, json["cases"][k]);
    label_series(run.cases[k], history.series[k], labels.at(run.cases[k].info.machine), run.metric,
                 json["cases"][k]);
  }
  Json& trends = json["trends"] = Json::array();
  for (const auto& [machine, cases, runs, values] : trends_of(history)) {
    std::vector<std::string> caption = {shift_in_words(values.back()) + " than in its first run",
                                        counted(cases, "case"), labels.at(machine)};
    std::erase(caption, "");
    trends.push_back(
        {{"label", "All cases"},
         {"caption", caption},
         {"steps", Json::array()},
         {"series",
          {{"of", "trend"}, {"runs", runs}, {"values", values}, {"levels", Json::array()}}}});
  }
  make_printable(json);
  return formats::dump(json);
}

}  // namespace tare::report
