// Finds out whose a result file is, and has it read.
#include "formats/result_files.hpp"

#include <strings.h>

#include <fstream>
#include <set>

#include "formats/benchmark_file.hpp"
#include "formats/case_json.hpp"
#include "formats/catch2_file.hpp"
#include "formats/nvbench_file.hpp"
#include "os/files.hpp"

namespace tare::formats {
namespace {

/// Reads the cases of one of tare's own files, one at a time.
class OwnCases {
 public:
  explicit OwnCases(const Run& head) : head_(head) {}

  Case read(const Fields& entry) {
    Case item = read_case(entry, head_);
    if (!seen_.insert(item.info.suite + '\0' + item.info.name).second)
      entry.refuse(item.info.name + " is listed twice");
    return item;
  }
  std::size_t count() const { return seen_.size(); }

 private:
  const Run& head_;
  std::set<std::string> seen_;
};

Run read_own(const Json& json, const std::filesystem::path& path) {
  const Fields fields(json, path.string());
  Run run = read_head(fields);
  if (fields.has("runs")) fields.refuse("this is a history, and not the result of a run");
  OwnCases cases(run);
  for (const Fields& entry : fields.objects("cases")) run.cases.push_back(cases.read(entry));
  version_namesakes(run.cases);
  return run;
}

[[noreturn]] void refuse_metric(const std::filesystem::path& path, const Metric& metric,
                                const std::string& more = "") {
  throw InputError(
      fmt::format("{}: no case has the metric {}{}", path.string(), metric.name, more));
}

Run read_nvbench_with(const Json& json, const std::filesystem::path& path, const Metric& metric,
                      bool must_have_it) {
  Run run = read_nvbench(json, path, metric);
  const auto is_skipped = [](const Case& item) { return item.head.outcome == Outcome::skipped; };
  if (must_have_it && run.count(NoteCode::no_metric) != 0 &&
      std::ranges::all_of(run.cases, is_skipped)) {
    refuse_metric(path, metric,
                  "; nvbench gives real_time, which is the GPU time, cpu_time, bytes_per_second, "
                  "items_per_second and the tags of its summaries");
  }
  return run;
}

}  // namespace

bool is_result_file(const std::filesystem::path& path) {
  const auto ends_in = [&](const char* ending) {
    return strcasecmp(path.extension().c_str(), ending) == 0;
  };
  if (!ends_in(".xml")) return ends_in(".json");
  // Folders of results often hold JUnit's files and others too.
  std::string start(1 << 16, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start.find("<Catch2TestRun") != std::string::npos;
}

Run read_run(const std::filesystem::path& path) { return read_own(read_json(path), path); }

Run read_results(const std::filesystem::path& path, const std::optional<Metric>& wanted,
                 bool must_have_it) {
  const Metric metric = wanted.value_or(Metric());
  std::string text = os::read_file(path);
  if (is_xml(text)) return parse_catch2_run(text, path.string(), metric);
  if (auto run = parse_benchmark_json(std::move(text), path.string(), metric)) {
    if (must_have_it && !run->cases.empty() && run->count(NoteCode::no_metric) == run->cases.size())
      refuse_metric(path, metric);
    return std::move(*run);
  }
  const Json json = read_json(path);
  if (!json.contains("cases")) return read_nvbench_with(json, path, metric, must_have_it);
  Run run = read_own(json, path);
  if (wanted && metric.name != run.metric.name)
    refuse_metric(path, metric, "; the file holds " + run.metric.name);
  if (wanted && !metric.direction_assumed) run.metric = metric;
  return run;
}

Run for_each_case(const std::filesystem::path& path, const TakeCase& take) {
  const auto handed_over = [&](Run run) {
    for (Case& item : std::exchange(run.cases, {})) take(std::move(item));
    return run;
  };
  std::string text = os::read_file(path);
  if (is_xml(text)) return handed_over(parse_catch2_run(text, path.string(), {}));
  if (auto run = parse_benchmark_json(std::move(text), path.string(), {}, take)) return *run;
  // A case cannot be read without the other fields, and those may follow the cases.
  const Json head = read_json(path, Comments::allowed, [](const Json&) {});
  if (!head.contains("cases")) return handed_over(read_nvbench_with(head, path, {}, true));
  Run run = read_own(head, path);
  OwnCases cases(run);
  read_json(path, Comments::allowed, [&](const Json& entry) {
    take(cases.read({entry, fmt::format("{}: cases[{}]", path.string(), cases.count())}));
  });
  return run;
}

}  // namespace tare::formats
