// Finds out whose a result file is, and has it read.
#include "formats/result_files.hpp"

#include <strings.h>

#include <fstream>
#include <unordered_set>

#include "formats/benchmark_csv.hpp"
#include "formats/benchmark_file.hpp"
#include "formats/case_json.hpp"
#include "formats/catch2_file.hpp"
#include "formats/nanobench_file.hpp"
#include "formats/nvbench_file.hpp"
#include "formats/nvbench_states.hpp"
#include "formats/other_kinds.hpp"
#include "formats/small_files.hpp"
#include "model/parameters.hpp"
#include "os/files.hpp"

namespace tare::formats {
namespace {

/// The fields of one of tare's own files, without its cases.
Run read_own_head(const Json& json, const std::filesystem::path& path) {
  const Fields fields(json, path.string());
  Run run = read_head(fields);
  if (fields.has("runs")) fields.refuse("this is a history, and not the result of a run");
  fields.objects("cases");  // It refuses whatever was left in the list.
  return run;
}

/// Reads the cases of such a file, one at a time.
class OwnCases {
 public:
  explicit OwnCases(const std::filesystem::path& path) : source_(path) {}

  Case read(const Json& json, const Run& head) {
    const Fields entry(json, fmt::format("{}: cases[{}]", source_, seen_.size()));
    Case item = read_case(entry, head);
    if (!seen_.insert(item.info.suite + '\0' + item.info.name).second)
      entry.refuse(item.info.name + " is listed twice");
    return item;
  }

 private:
  std::string source_;
  std::unordered_set<std::string> seen_;
};

/// A case cannot be read without the other fields, and those may follow the cases.
Run read_own_in_two_passes(const std::string& text, const std::filesystem::path& path,
                           const TakeCase& take) {
  Run run = read_own_head(parse_json(text, path, Comments::allowed, [](auto&, auto&) {}), path);
  OwnCases cases(path);
  parse_json(text, path, Comments::allowed,
             [&](const Json& entry, auto&) { take(cases.read(entry, run)); });
  return run;
}

/// Nothing unless the file is sound and ends with its cases, as tare writes it.
std::optional<Run> read_own_in_one_pass(const std::string& text,
                                        const std::filesystem::path& path) try {
  std::optional<Run> run;
  std::size_t fields_before = 0;
  OwnCases cases(path);
  const Json head =
      parse_json(text, path, Comments::allowed, [&](const Json& entry, const Json& before) {
        if (!run) run = read_head({before, ""});
        fields_before = before.size();
        run->cases.push_back(cases.read(entry, *run));
      });
  read_own_head(head, path);
  return head.size() == fields_before + 1 ? std::move(run) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;
}

[[noreturn]] void refuse_metric(const std::filesystem::path& path, const Metric& metric,
                                const std::string& more = "") {
  throw InputError(
      fmt::format("{}: no case has the metric {}{}", path.string(), metric.name, more));
}

/// Of a tool that gives only real time.
Run only_real_time(Run run, const char* tool, const std::string& source, const Metric& metric) {
  if (metric.is_real_time()) return run;
  throw InputError(fmt::format("{}: {} gives only real_time, so leave out --metric {}", source,
                               tool, metric.name));
}

/// Any JSON but Google Benchmark's and tare's own.
Run read_other_json(const Json& json, const std::filesystem::path& path, const std::string& source,
                    const std::optional<Metric>& wanted) {
  const Metric metric = wanted.value_or(Metric());
  if (json.is_array()) return read_plain_list(json, source, wanted);
  const Fields root(json, source);
  if (root.has("machine_info"))
    return only_real_time(read_pytest_benchmark(root), "pytest-benchmark", source, metric);
  if (json.contains("/results/0/command"_json_pointer)) return read_hyperfine(root, metric);
  if (json.contains("/results/0/median(elapsed)"_json_pointer) ||
      json.contains("/results/0/measurements"_json_pointer)) {
    return only_real_time(run_of(read_nanobench(root), {}, MachineClass::unknown()), "nanobench",
                          source, metric);
  }
  if (json.contains("benchmarks")) return read_nvbench(json, path, metric);
  throw InputError(source + R"( is no result file: it has no list of "benchmarks" or "cases")");
}

/// Nothing for one of tare's own files. Google Benchmark's cases may go to `take` instead.
std::optional<Run> parse_foreign(const std::filesystem::path& path, const std::string& source,
                                 const std::optional<Metric>& wanted, const TakeCase& take) {
  const Metric metric = wanted.value_or(Metric());
  std::string text = os::read_file(path);
  if (has_catch2_report(text)) {
    Run run = only_real_time(parse_catch2_run(text, source), "Catch2", source, metric);
    if (!run.cases.empty()) return run;
    throw InputError(source +
                     " has no benchmarks; hidden tests run only if they are named, as by "
                     "'[!benchmark]'");
  }
  if (is_benchmark_csv(text))
    return run_of_rows(parse_benchmark_csv(text, source, metric.name), source, metric, take);
  if (!text.starts_with('{') && text.find("| `") != std::string::npos) {
    if (NamedObservations cases = parse_nanobench_tables(text); !cases.empty()) {
      return only_real_time(run_of(std::move(cases), {}, MachineClass::unknown()), "nanobench",
                            source, metric);
    }
  }
  const std::string start = text.substr(0, 1 << 16);
  try {
    bool is_own = false;
    if (auto rows = parse_benchmark_rows(std::move(text), source, metric.name, is_own))
      return run_of_rows(std::move(*rows), source, metric, take);
    if (is_own) return std::nullopt;
    text = os::read_file(path);
    blank_non_finite(text);
    const Json json = parse_json_packing(std::exchange(text, {}), source, nvbench_states_key);
    return read_other_json(json, path, source, wanted);
  } catch (const InputError&) {
    refuse_if_known(start, source);
    throw;
  }
}

std::optional<Run> read_foreign(const std::filesystem::path& path, const std::string& source,
                                const std::optional<Metric>& wanted, const TakeCase& take) {
  const TakeCase with_parameters = [&](Case item) {
    read_parameters(item.info);
    take(std::move(item));
  };
  auto run = parse_foreign(path, source, wanted, take ? with_parameters : take);
  for (Case& item : run ? std::span(run->cases) : std::span<Case>()) read_parameters(item.info);
  return run;
}

}  // namespace

bool is_result_file(const std::filesystem::path& path) {
  const auto ends_in = [&](const char* ending) {
    return strcasecmp(path.extension().c_str(), ending) == 0;
  };
  if (!ends_in(".xml") && !ends_in(".csv")) return ends_in(".json");
  // Folders of results often hold JUnit's files and other tables too.
  std::string start(1 << 16, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return has_catch2_report(start) || is_benchmark_csv(start);
}

Run read_run(const std::filesystem::path& path) {
  const std::string text = os::read_file(path);
  std::optional<Run> run = read_own_in_one_pass(text, path);
  if (!run) {
    std::vector<Case> cases;
    run = read_own_in_two_passes(text, path, [&](Case item) { cases.push_back(std::move(item)); });
    run->cases = std::move(cases);
  }
  version_namesakes(run->cases);
  return std::move(*run);
}

std::optional<Run> read_other_tools_results(const std::filesystem::path& path,
                                            const std::string& source,
                                            const std::optional<Metric>& wanted) {
  return read_foreign(path, source, wanted, {});
}

Run read_results(const std::filesystem::path& path, const std::optional<Metric>& wanted,
                 bool must_have_it) {
  const Metric metric = wanted.value_or(Metric());
  if (auto run = read_foreign(path, path, wanted, {})) {
    const auto is_skipped = [](const Case& item) { return item.head.outcome == Outcome::skipped; };
    if (!must_have_it || run->count(NoteCode::no_metric) == 0 ||
        !std::ranges::all_of(run->cases, is_skipped))
      return std::move(*run);
    refuse_metric(path, metric,
                  run->machine->is_from_nvbench()
                      ? "; nvbench gives real_time, which is the GPU time, cpu_time, "
                        "bytes_per_second, items_per_second and the tags of its summaries"
                      : "");
  }
  Run run = read_run(path);
  if (wanted && metric.name != run.metric.name)
    refuse_metric(path, metric, "; the file holds " + run.metric.name);
  if (wanted && !metric.direction_assumed) run.metric = metric;
  return run;
}

Run for_each_case(const std::filesystem::path& path, const TakeCase& take) {
  if (auto run = read_foreign(path, path, {}, take)) {
    for (Case& item : std::exchange(run->cases, {})) take(std::move(item));
    return *run;
  }
  return read_own_in_two_passes(os::read_file(path), path, take);
}

}  // namespace tare::formats
