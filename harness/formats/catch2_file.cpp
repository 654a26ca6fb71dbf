#include "formats/catch2_file.hpp"

#include <boost/property_tree/xml_parser.hpp>
#include <charconv>
#include <sstream>

#include "formats/benchmark_file.hpp"
#include "formats/fields.hpp"

namespace tare::formats {
namespace {

using Element = boost::property_tree::ptree;

/// The parser recurses, so a file must be refused before it has used up the stack.
void check_xml_nesting(std::string_view text, const std::string& source) {
  int depth = 0;
  for (std::size_t at = text.find('<'); at != std::string::npos; at = text.find('<', at + 1)) {
    const std::string_view tag = text.substr(at + 1, text.find('<', at + 1) - at - 1);
    if (tag.starts_with('!') || tag.starts_with('?')) continue;
    // It ends at the first > outside quotes.
    std::size_t end = tag.find_first_of(">\"'");
    while (end != std::string::npos && tag[end] != '>') {
      end = tag.find(tag[end], end + 1);
      if (end != std::string::npos) end = tag.find_first_of(">\"'", end + 1);
    }
    const bool is_empty = end != std::string::npos && tag.substr(0, end).ends_with('/');
    depth = tag.starts_with('/') ? std::max(depth - 1, 0) : is_empty ? depth : depth + 1;
    if (depth > deepest_nesting) {
      throw InputError(
          fmt::format("{} is nested too deeply, past {} levels", source, deepest_nesting));
    }
  }
}

Element parse_xml(const std::string& text, const std::string& root, const std::string& source) {
  const std::size_t start = text.find('<' + root);
  if (start == std::string::npos) {
    throw InputError(source + " is XML, but not what Catch2 3 writes with --reporter xml");
  }
  const std::string closing = "</" + root + '>';
  const std::size_t end = text.find(closing, start);
  if (end == std::string::npos)
    throw InputError(source + " is cut off: the program crashed or was stopped, so run it again");
  if (text.find('<' + root + ' ', end) != std::string::npos)
    throw InputError(source + " holds several reports; give each a file of its own");
  check_xml_nesting(text, source);
  try {
    Element document;
    std::istringstream stream(std::string(std::count(&text[0], &text[start], '\n'), '\n') +
                              text.substr(start, end + closing.size() - start));
    read_xml(stream, document, boost::property_tree::xml_parser::no_comments);
    Element top;
    top.swap(document.front().second);
    return top;
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw InputError(
        fmt::format("{} is not valid XML at line {} ({}); write it with --out, so that nothing "
                    "that the program "
                    "prints gets into it",
                    source, error.line(), error.message()));
  }
}

std::string attribute(const Element& element, const std::string& name) {
  return element.get("<xmlattr>." + name, "");
}

/// NaN if it is absent or no number.
double number_at(const Element& element, const char* path) {
  const std::string text = element.get(path, "");
  double value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && *stop == '\0' ? value : NAN;
}

/// On one line.
std::string words_in(const Element& element, const char* path = "") {
  std::istringstream words(element.get(path, ""));
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

/// Catch2 keeps no samples, so a benchmark is judged as Google Benchmark's aggregates are.
Observation observe_benchmark(const Element& benchmark) {
  const double mean = number_at(benchmark, "mean.<xmlattr>.value");
  const double deviation = number_at(benchmark, "standardDeviation.<xmlattr>.value");
  const double samples = number_at(benchmark, "<xmlattr>.samples");
  Observation seen;
  if (!is_within_range(mean)) {
    seen.notes.push_back({NoteCode::unusable, "it has no mean time above 0"});
    return seen;
  }
  seen.time = {mean, mean, mean};
  // With --benchmark-no-analysis the deviation is 0.
  if (samples > 1 && deviation > 0)
    seen.spread = {std::min(deviation / mean, 10.0),
                   static_cast<std::size_t>(std::min(samples, 1e6))};
  return seen;
}

/// What one test case holds, in its sections too.
struct TestContents {
  void add(const Element& parent, const std::string& path) {
    for (const auto& [kind, child] : parent) {
      if (kind == "Section" || kind == "BenchmarkResults") {
        const std::string name = path + '/' + attribute(child, "name");
        if (kind != "Section") benchmarks.emplace_back(name, observe_benchmark(child));
        add(child, name);
      } else if (failure.empty()) {
        failure = failure_in(kind, child);
      }
    }
  }

  static std::string failure_in(const std::string& kind, const Element& element) {
    if (kind == "failed") return attribute(element, "message");
    if (kind == "Exception" || kind == "Failure" || kind == "FatalErrorCondition")
      return words_in(element);
    if (kind != "Expression" || attribute(element, "success") != "false") return "";
    return fmt::format("{} at line {} gave {}", words_in(element, "Original"),
                       attribute(element, "line"),
                       element.count("Exception") != 0 ? words_in(element, "Exception")
                                                       : words_in(element, "Expanded"));
  }

  std::vector<std::pair<std::string, Observation>> benchmarks;
  std::string failure;  ///< The first.
};

}  // namespace

bool is_xml(std::string_view text) {
  const std::size_t first = text.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (first == std::string::npos || text[first] == '{' || text[first] == '/') return false;
  return text.substr(first).starts_with("<?xml") ||
         text.find("<Catch2TestRun") != std::string::npos;
}

std::vector<Catch2Case> parse_catch2_cases(const std::string& text, const std::string& source) {
  std::vector<Catch2Case> cases;
  std::map<std::string, int> occurrences;
  for (const auto& [kind, test] : parse_xml(text, "Catch2TestRun", source)) {
    if (kind != "TestCase") continue;
    const std::string name = attribute(test, "name");
    TestContents contents;
    contents.add(test, name);
    if (test.get("OverallResult.<xmlattr>.success", "") != "true") {
      if (contents.benchmarks.empty()) contents.benchmarks.emplace_back(name, Observation());
      const std::string why = fmt::format("its test failed{}{:.300}",
                                          contents.failure.empty() ? "" : ": ", contents.failure);
      for (auto& [own_name, seen] : contents.benchmarks)
        seen = {Outcome::failed, {{NoteCode::error, why}}};
    }
    for (auto& [own_name, seen] : contents.benchmarks)
      cases.push_back({numbered(own_name, ++occurrences[own_name]), name, std::move(seen)});
  }
  return cases;
}

Run parse_catch2_run(const std::string& text, const std::string& source, const Metric& metric) {
  if (!metric.is_real_time()) {
    throw InputError(fmt::format("{}: Catch2 gives only real_time, so leave out --metric {}",
                                 source, metric.name));
  }
  Run run;
  run.machine = MachineClass::of_catch2();
  for (Catch2Case& each : parse_catch2_cases(text, source)) {
    CaseInfo info{benchmark_suite, each.name, each.name};
    info.reference = info.alone = true;
    info.machine = *run.machine;
    run.cases.push_back({std::move(info), std::move(each.seen)});
  }
  version_namesakes(run.cases);
  if (run.cases.empty()) {
    throw InputError(source +
                     " has no benchmarks; hidden tests run only if they are named, as by "
                     "'[!benchmark]'");
  }
  return run;
}

std::vector<std::string> parse_catch2_listing(const std::string& text, const std::string& source) {
  std::vector<std::string> names;
  if (text.find("<MatchingTests/>") != std::string::npos) return names;
  for (const auto& [kind, test] : parse_xml(text, "MatchingTests", source)) {
    if (kind == "TestCase") names.push_back(test.get("Name", ""));
  }
  return names;
}

}  // namespace tare::formats
