#include "programs/google_benchmark/results.hpp"

#include <boost/locale/encoding_utf.hpp>

#include "formats/benchmark_file.hpp"

namespace tare::programs {
namespace {

/// The library copies names and labels into its JSON byte for byte.
std::string only_utf8(const std::string& text) {
  return boost::locale::conv::utf_to_utf<char>(text);
}

/// The rows from `first` on, and of the long context only the library's release.
std::string as_whole_file(std::string_view file, std::size_t first) {
  constexpr std::string_view list = "\"benchmarks\": [";
  const std::size_t opening = file.find(list);
  if (opening == std::string::npos) throw InputError("it has no list of benchmarks");
  const std::size_t rows = opening + list.size();
  const std::size_t next = file.find_first_not_of(", \n", std::max(first, rows));
  std::string_view release =
      file.substr(0, opening).substr(std::min(opening, file.find("\"library_version\"")));
  release = release.substr(0, release.find_first_of(",}"));
  std::string text = fmt::format(R"({{"context": {{{}}}, {}{})", release, list,
                                 file.substr(std::min(next, file.size())));
  text.erase(text.find_last_not_of(" \n") + 1);
  const std::size_t last = text.find_last_not_of(" \n", text.size() - 2);
  return text.ends_with('}') && text[last] == ']' ? text : text + "]}";
}

/// Two entries of one family with the same arguments are one case in the output.
const Observation* find_rows(const Run& run, const BenchmarkProgram& program, std::size_t family) {
  const Observation* found = nullptr;
  const std::string numbered = only_utf8(program.catalog.families[family].name);
  const std::string plain = only_utf8(program.names[family]);
  for (const Case& item : run.cases) {
    if (item.info.name == numbered) return &item.head;
    if (item.info.name == plain) found = &item.head;
  }
  return found;
}

}  // namespace

std::optional<ProgramError> Written::failure() const {
  if (of_metric.time) return std::nullopt;
  const Note& why = of_metric.notes.at(0);
  return ProgramError(why.code == NoteCode::unusable ? NoteCode::skip : why.code, why.message);
}

Reading Written::reading() const {
  Reading reading{of_metric.time.value().value};
  reading.counters = of_metric.counters;
  reading.label = of_metric.label;
  if (!of_metric.other_clock.empty())
    reading.other_clock = statistics::median(of_metric.other_clock);
  reading.thread_factor = of_metric.thread_factor;
  return reading;
}

std::map<std::size_t, Written> parse_results(std::string_view file, std::size_t first,
                                             const BenchmarkProgram& program,
                                             const std::vector<std::size_t>& families) {
  const std::string text = only_utf8(as_whole_file(file, first));
  const auto column = [&](const Metric& metric) {
    return formats::parse_benchmark_json(text, "its output", metric).value_or(Run());
  };
  const Run chosen = column(program.metric);
  const Run real = program.metric.is_real_time() ? chosen : column({});
  const Run cpu = column({"cpu_time"});
  const Run iterations = column({"iterations", ""});
  std::map<std::size_t, Written> results;
  for (const std::size_t family : families) {
    const auto rows = [&](const Run& run) { return find_rows(run, program, family); };
    if (rows(chosen) == nullptr) continue;
    const auto seconds = [&](const Run& run) {
      return rows(run)->time.value_or(Estimate()).value * 1e-9;
    };
    if (rows(real)->time && rows(real)->thread_factor == 0) program.has_one_thread[family] = 1;
    const std::vector<double>& counts = rows(iterations)->time_samples;
    results[family] = {*rows(chosen), seconds(real), seconds(cpu),
                       counts.empty() ? 0 : counts.back()};
  }
  return results;
}

}  // namespace tare::programs
