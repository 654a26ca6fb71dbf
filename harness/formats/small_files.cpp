#include "formats/small_files.hpp"

#include <cmath>

namespace tare::formats {
namespace {

/// Empty if there is no such text, since users' hooks may put anything into these parts of a file.
std::string text_at(const Fields& root, const char* pointer) {
  const Json::json_pointer place(pointer);
  return root.json().contains(place) && root.json().at(place).is_string()
             ? root.json().at(place).get<std::string>()
             : "";
}

Observation observe_command(const Fields& result, const Metric& metric) {
  for (const Json& code : result.json().value("exit_codes", Json::array())) {
    if (code.is_null()) return {Outcome::failed, {{NoteCode::crash, "a signal ended a run of it"}}};
  }
  if (metric.is_real_time() && !result.has("times"))
    return observe_mean(result.number("mean") * 1e9, 0, 1);
  std::vector<double> values;
  if (metric.is_real_time()) values = result.positive_numbers("times", true);
  if (metric.name == "cpu_time") values = {result.number("user") + result.number("system")};
  if (metric.name == "peak_memory") values = result.positive_numbers("memory_usage_byte", true);
  for (double& value : values) value *= metric.is_time() ? 1e9 : 1;
  return observe_repetitions(values, metric);
}

}  // namespace

Run read_hyperfine(const Fields& root, const Metric& metric) {
  NamedObservations cases;
  for (const Fields& result : root.objects("results"))
    cases.emplace_back(result.text("command"), observe_command(result, metric));
  return run_of(std::move(cases), metric, MachineClass::unknown());
}

Run read_pytest_benchmark(const Fields& root) {
  NamedObservations cases;
  std::vector<std::string> own_names;
  for (const Fields& benchmark : root.objects("benchmarks")) {
    const std::string& name = own_names.emplace_back(benchmark.text("fullname"));
    const Fields stats = benchmark.object("stats");
    cases.emplace_back(name.substr(name.rfind('/', name.find("::")) + 1),
                       observe_mean(stats.number("mean") * 1e9, stats.number("stddev") * 1e9,
                                    stats.number("rounds")));
  }
  MachineClass machine = MachineClass::unknown();
  for (const char* place : {"/machine_info/cpu/brand", "/machine_info/cpu/brand_raw"}) {
    if (!text_at(root, place).empty()) machine.cpu = text_at(root, place);
  }
  machine.compiler = text_at(root, "/machine_info/python_implementation") + ' ' +
                     text_at(root, "/machine_info/python_version");
  Run run = run_of(std::move(cases), {}, machine);
  for (std::size_t k = 0; k != own_names.size(); ++k) run.cases[k].info.family = own_names[k];
  run.date = utc_date(text_at(root, "/datetime"));
  run.commit_date = utc_date(text_at(root, "/commit_info/time"));
  // Outside a repository, the commit is "unversioned".
  if (!run.commit_date.empty()) run.commit = text_at(root, "/commit_info/id");
  return run;
}

Run read_plain_list(const Json& list, const std::string& source,
                    const std::optional<Metric>& wanted) {
  std::vector<Figure> figures;
  for (const Json& entry : list) {
    const Fields fields(entry, fmt::format("{}[{}]", source, figures.size()));
    // A shell script often puts the number in quotes.
    const bool is_text = entry.value("value", Json()).is_string();
    const double value = is_text ? number_in(fields.text("value")) : fields.number("value");
    if (std::isnan(value) && !fields.text("value").empty())
      fields.refuse(fmt::format("\"value\" must be a number, not {:.60}", dump(entry["value"])));
    if (fields.text("name").empty()) fields.refuse("\"name\" is empty");
    figures.push_back({fields.text("name"), value, fields.text_or("unit", "")});
  }
  return run_of_figures(figures, wanted, source);
}

}  // namespace tare::formats
