#include "report/drawn.hpp"

#include "formats/case_json.hpp"
#include "formats/result_files.hpp"
#include "report/history_digest.hpp"
#include "report/sweeps.hpp"
#include "report/trend.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

using formats::Json;

Json all_printable(const Json& json) {
  if (json.is_string()) return printable(json.get_ref<const std::string&>());
  if (!json.is_structured()) return json;
  Json copy = json.is_array() ? Json::array() : Json::object();
  for (const auto& entry : json.items()) {
    (json.is_array() ? copy.emplace_back() : copy[printable(entry.key())]) =
        all_printable(entry.value());
  }
  return copy;
}

/// A name has its program's before it only if another program has that name too.
void label_cases(const Run& run, Json& json) {
  std::map<std::string_view, std::set<std::string_view>> suites;
  for (const Case& item : run.cases) suites[item.info.name].insert(item.info.suite);
  for (std::size_t k = 0; k != run.cases.size(); ++k) {
    const Case& item = run.cases[k];
    Json& entry = json["cases"][k];
    entry["label"] =
        (suites[item.info.name].size() > 1 ? item.info.suite + ": " : "") + item.info.name;
    if (!item.assessment.change) continue;
    entry["change"]["text"] = change_of_case(item);
    entry["is_finding"] = is_singled_out(item) || (item.verdict() == Verdict::inconclusive
                                                       ? looks_slower(item)
                                                       : needs_attention(item.verdict().value()));
  }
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
  Json json = Json::parse(formats::to_json(run));
  label_cases(run, json);
  json["sides"] = run.base.empty() ? "Change against the baseline"
                                   : fmt::format("{} against {}", short_side(run.head, run.commit),
                                                 short_side(run.base, run.base_commit));
  json["worst"] = encode(sweeps_of_changes(run));
  json["sizes"] = encode(sweeps_without_base(run));
  return formats::dump(all_printable(json));
}

std::string drawn_json(const History& history) {
  Json json = Json::parse(formats::to_json(history));
  const Run& run = history.standing;
  label_cases(run, json);
  json["sides"] = "Change against an earlier level";
  const std::map<MachineClass, std::string> labels = class_labels(history);
  for (std::size_t k = 0; k != run.cases.size(); ++k) {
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
  return formats::dump(all_printable(json));
}

}  // namespace tare::report
