#include "formats/history_file.hpp"

#include <algorithm>

#include "formats/case_json.hpp"
#include "formats/run_file.hpp"

namespace tare::results {
namespace {

Json encode_shift(const statistics::Shift& shift, const std::vector<Source>& runs) {
  const Source& source = runs.at(shift.index);
  Json object = {{"index", shift.index}, {"ratio", shift.ratio}, {"file", source.file}};
  if (!source.commit.empty()) object["commit"] = source.commit;
  return object;
}

void put_track(Json& object, const Track& track, const std::vector<Source>& runs) {
  Json& steps = object["steps"] = Json::array();
  for (const statistics::Shift& step : track.steps) steps.push_back(encode_shift(step, runs));
  if (track.drift) object["drift"] = encode_shift(*track.drift, runs);
  Json& series = object["series"];
  series["of"] = quantity_names.at(static_cast<std::size_t>(track.quantity));
  series["runs"] = track.runs;
  series["values"] = track.values;
  Json& levels = series["levels"] = Json::array();
  for (const auto& [first, last, from, to] : track.levels) {
    levels.push_back({{"first", first}, {"last", last}, {"from", from}, {"to", to}});
  }
}

std::size_t read_index(const Fields& fields, const char* key, std::size_t runs) {
  const auto index = static_cast<std::size_t>(fields.integer(key));
  if (index >= runs) fields.refuse(std::string("\"") + key + "\" is beyond the last run");
  return index;
}

statistics::Shift read_shift(const Fields& fields, std::size_t runs) {
  if (fields.number("ratio") == 0) fields.refuse("\"ratio\" must be above 0");
  return {read_index(fields, "index", runs), fields.number("ratio")};
}

Track read_track(const Fields& fields, std::size_t runs) {
  Track track;
  for (const Fields& step : fields.objects("steps")) track.steps.push_back(read_shift(step, runs));
  if (fields.has("drift")) track.drift = read_shift(fields.object("drift"), runs);

  const Fields series = fields.object("series");
  track.quantity = series.text("of") == quantity_names[0] ? Quantity::overhead : Quantity::time;
  track.values = series.positive_numbers("values");
  for (const Json& index : series.json().value("runs", Json::array())) {
    if (!index.is_number_unsigned() || index.get<std::size_t>() >= runs) {
      series.refuse("\"runs\" must hold indices of runs");
    }
    track.runs.push_back(index);
  }
  if (track.runs.empty() || track.runs.size() != track.values.size()) {
    series.refuse(R"(expected one or more "runs", and as many "values")");
  }
  for (const Fields& level : series.objects("levels")) {
    track.levels.push_back({read_index(level, "first", runs), read_index(level, "last", runs),
                            level.number("from"), level.number("to")});
  }
  return track;
}

}  // namespace

std::vector<Machine> machine_classes(const std::vector<Case>& cases) {
  std::vector<Machine> classes;
  for (const Case& item : cases) {
    if (std::count(classes.begin(), classes.end(), item.machine) == 0) {
      classes.push_back(item.machine);
    }
  }
  return classes;
}

std::string to_json(const History& history) {
  Json head = encode_head(history.standing);
  Json& runs = head["runs"] = Json::array();
  for (const Source& source : history.runs) {
    Json& run = runs.emplace_back(Json{{"file", source.file}});
    if (!source.date.empty()) run["date"] = source.date;
    if (!source.commit.empty()) run["commit"] = source.commit;
  }
  const std::vector<Machine> classes = machine_classes(history.standing.cases);
  std::vector<Json> cases;
  for (const Case& item : history.standing.cases) {
    const Track& track = history.tracks.at(cases.size());
    Json& object = cases.emplace_back(encode_case(item, history.standing));
    if (classes.size() > 1) {
      object["class"] =
          std::find(classes.begin(), classes.end(), item.machine) - classes.begin() + 1;
    }
    put_track(object, track, history.runs);
  }
  return dump_with_list(head, "cases", cases);
}

std::optional<History> read_history(const std::filesystem::path& path) {
  const Json json = read_json(path);
  const Fields fields(json, path.string());
  if (!fields.has("runs")) return std::nullopt;
  History history;
  history.standing = read_head(fields);
  for (const Fields& run : fields.objects("runs")) {
    history.runs.push_back({run.text("file"), run.text_or("date", ""), run.text_or("commit", "")});
  }
  for (const Fields& entry : fields.objects("cases")) {
    history.standing.cases.push_back(read_case(entry, history.standing));
    history.tracks.push_back(read_track(entry, history.runs.size()));
  }
  return history;
}

}  // namespace tare::results
