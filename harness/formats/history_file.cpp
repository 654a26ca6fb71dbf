// Reads and writes the JSON of `tare history`: a result file with a series in each case.
#include <fstream>

#include "formats/case_json.hpp"
#include "formats/result_files.hpp"
#include "os/files.hpp"

namespace tare::formats {
namespace {

Json encode_shift(const statistics::Shift& shift, const std::vector<Source>& runs) {
  const Source& source = runs.at(shift.index);
  Json object = {{"index", shift.index}, {"ratio", shift.ratio}, {"file", source.file}};
  if (!source.commit.empty()) object["commit"] = source.commit;
  return object;
}

void put_series(Json& object, const Series& series, const std::vector<Source>& runs) {
  Json& steps = object["steps"] = Json::array();
  for (const statistics::Shift& step : series.steps) steps.push_back(encode_shift(step, runs));
  if (series.drift) object["drift"] = encode_shift(*series.drift, runs);
  Json& json = object["series"];
  json["of"] = basis_names[static_cast<int>(series.basis)];
  json["runs"] = series.runs;
  json["values"] = series.values;
  Json& levels = json["levels"] = Json::array();
  for (const auto& [first, last, from, to] : series.levels) {
    levels.push_back({{"first", first}, {"last", last}, {"from", from}, {"to", to}});
  }
}

Json encode_finding(const HistoryFinding& finding) {
  Json object = {{"last_before", finding.last_before}, {"first_after", finding.first_after}};
  if (finding.is_drift) object["drift"] = true;
  if (finding.is_failure) object["failure"] = true;
  for (const auto& [series, ratio, before, after] : finding.moves)
    object["moves"].push_back(
        {{"case", series}, {"ratio", ratio}, {"from", before}, {"to", after}});
  return object;
}

std::size_t read_index(const Fields& fields, const char* key, std::size_t count) {
  const auto index = static_cast<std::size_t>(fields.integer(key));
  if (index >= count) fields.refuse(std::string("\"") + key + "\" is beyond the end of its list");
  return index;
}

statistics::Shift read_shift(const Fields& fields, std::size_t runs) {
  if (fields.number("ratio") == 0) fields.refuse("\"ratio\" must be above 0");
  return {read_index(fields, "index", runs), fields.number("ratio")};
}

Series read_series(const Fields& fields, std::size_t runs) {
  Series series;
  for (const Fields& step : fields.objects("steps")) series.steps.push_back(read_shift(step, runs));
  if (fields.has("drift")) series.drift = read_shift(fields.object("drift"), runs);

  const Fields json = fields.object("series");
  series.basis = json.text("of") == "overhead" ? Basis::overhead : Basis::time;
  series.values = json.positive_numbers("values", true);
  for (const Json& index : json.json().value("runs", Json::array())) {
    if (!index.is_number() || index < 0 || index >= runs || index != index.get<std::size_t>()) {
      json.refuse("\"runs\" must hold indices of runs");
    }
    series.runs.push_back(index);
  }
  if (series.runs.empty() || series.runs.size() != series.values.size()) {
    json.refuse(R"(expected one or more "runs", and as many "values")");
  }
  if (!std::ranges::is_sorted(series.runs)) json.refuse("\"runs\" must be in order");
  for (const Fields& level : json.objects("levels")) {
    series.levels.push_back({read_index(level, "first", runs), read_index(level, "last", runs),
                             level.number("from"), level.number("to")});
  }
  return series;
}

HistoryFinding read_finding(const Fields& fields, const History& history) {
  HistoryFinding finding{read_index(fields, "last_before", history.runs.size()),
                         read_index(fields, "first_after", history.runs.size()),
                         fields.flag("drift")};
  for (const Fields& move : fields.objects("moves")) {
    finding.moves.push_back({read_index(move, "case", history.series.size()), move.number("ratio"),
                             move.number("from"), move.number("to")});
  }
  finding.is_failure = fields.flag("failure");
  if (finding.moves.empty()) fields.refuse(R"("moves" is empty)");
  return finding;
}

}  // namespace

std::string to_json(const History& history) {
  Json head = encode_head(history.standing);
  Json& runs = head["runs"] = Json::array();
  for (const Source& source : history.runs) {
    Json& run = runs.emplace_back(Json{{"file", source.file}});
    if (!source.date.empty()) run["date"] = source.date;
    if (!source.commit.empty()) run["commit"] = source.commit;
    if (!source.subject.empty()) run["subject"] = source.subject;
    if (!source.parent.empty()) run["parent"] = source.parent;
  }
  if (!history.commit_url.empty()) head["commit_url"] = history.commit_url;
  for (const HistoryFinding& finding : history.findings)
    head["findings"].push_back(encode_finding(finding));
  const std::vector<MachineClass> classes = history.classes();
  std::vector<Json> cases;
  for (const Case& item : history.standing.cases) {
    const Series& series = history.series.at(cases.size());
    Json& object = cases.emplace_back(encode_case(item, history.standing));
    const auto place = std::ranges::find(classes, item.info.machine) - classes.begin();
    if (classes.size() > 1) object["class"] = place + 1;
    put_series(object, series, history.runs);
  }
  return dump_with_list(head, "cases", cases);
}

bool is_history(const std::filesystem::path& path) {
  const Json json = Json::parse(std::ifstream(path), nullptr, false);
  return json.contains("runs") && json.contains("cases");
}

std::optional<History> read_history(const std::filesystem::path& path) {
  const std::string text = os::read_file(path);
  if (text.find(R"("runs")") == std::string::npos) return std::nullopt;  // It need not be parsed.
  const Json json = parse_json(text, path);
  const Fields fields(json, path.string());
  if (!fields.has("runs")) return std::nullopt;
  History history;
  history.standing = read_head(fields);
  for (const Fields& run : fields.objects("runs")) {
    history.runs.push_back({run.text("file"), run.text_or("date", ""), run.text_or("commit", ""),
                            run.text_or("subject", ""), run.text_or("parent", "")});
  }
  for (const Fields& entry : fields.objects("cases")) {
    history.standing.cases.push_back(read_case(entry, history.standing));
    history.series.push_back(read_series(entry, history.runs.size()));
  }
  history.commit_url = fields.text_or("commit_url", "");
  for (const Fields& entry :
       fields.has("findings") ? fields.objects("findings") : std::vector<Fields>())
    history.findings.push_back(read_finding(entry, history));
  return history;
}

}  // namespace tare::formats
