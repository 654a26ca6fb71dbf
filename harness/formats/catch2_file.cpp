#include "formats/catch2_file.hpp"

#include <pugixml.hpp>
#include <sstream>

#include "formats/fields.hpp"
#include "formats/figures.hpp"

namespace tare::formats {
namespace {

using Element = pugi::xml_node;

std::string root_of(std::string_view text) {
  return text.find("<Catch2TestRun") != std::string::npos ? "Catch2TestRun" : "Catch";
}

/// What the program printed before and after the `root` is left out.
pugi::xml_document parse_xml(const std::string& text, const std::string& root,
                             const std::string& source) {
  const std::size_t start = text.find('<' + root);
  const std::string closing = "</" + root + '>';
  const std::size_t end = text.find(closing, start);
  if (end == std::string::npos)
    throw InputError(source + " is cut off: the program crashed or was stopped, so run it again");
  if (text.find('<' + root + ' ', end) != std::string::npos)
    throw InputError(source + " holds several reports; give each a file of its own");
  pugi::xml_document document;
  const pugi::xml_parse_result result = document.load_buffer(
      &text[start], end + closing.size() - start, pugi::parse_default, pugi::encoding_utf8);
  if (result) return document;
  throw InputError(fmt::format(
      "{} is not valid XML at line {} ({}); write it with --out, so that nothing that the program "
      "prints gets into it",
      source, 1 + std::count(&text[0], &text[start] + result.offset, '\n'), result.description()));
}

std::string attribute(const Element& element, const char* name) {
  return element.attribute(name).value();
}

/// On one line.
std::string words_in(const Element& element) {
  std::istringstream words(element.text().get());
  std::string text;
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

/// Catch2 keeps no samples. With --benchmark-no-analysis the deviation is 0.
Observation observe_benchmark(const Element& benchmark) {
  return observe_mean(number_in(attribute(benchmark.child("mean"), "value")),
                      number_in(attribute(benchmark.child("standardDeviation"), "value")),
                      number_in(attribute(benchmark, "samples")));
}

/// What one test case holds, in its sections too.
struct TestContents {
  void add(const Element& parent, const std::string& path, int depth = 0) {
    if (depth == deepest_nesting) refuse_nesting(source);
    for (const Element& child : parent) {
      const std::string kind = child.name();
      if (kind == "Section" || kind == "BenchmarkResults") {
        const std::string name = path + '/' + attribute(child, "name");
        if (kind != "Section") benchmarks.emplace_back(name, observe_benchmark(child));
        add(child, name, depth + 1);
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
    const Element thrown = element.child("Exception");
    return fmt::format("{} at line {} gave {}", words_in(element.child("Original")),
                       attribute(element, "line"),
                       words_in(thrown.empty() ? element.child("Expanded") : thrown));
  }

  const std::string& source;
  NamedObservations benchmarks = {};
  std::string failure = {};  ///< The first.
};

}  // namespace

bool has_catch2_report(std::string_view text) {
  const std::size_t first = text.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (first == std::string::npos || text[first] == '{' || text[first] == '/') return false;
  return text.find("<Catch2TestRun") != std::string::npos ||
         text.find("<Catch name=") != std::string::npos;
}

Run parse_catch2_run(const std::string& text, const std::string& source) {
  const pugi::xml_document document = parse_xml(text, root_of(text), source);
  // Version 2 has its tests in one group.
  const Element group = document.first_child().child("Group");
  NamedObservations cases;
  std::vector<std::string> tests;
  for (const Element& test :
       (group.empty() ? document.first_child() : group).children("TestCase")) {
    const std::string name = attribute(test, "name");
    TestContents contents{source};
    contents.add(test, name);
    if (attribute(test.child("OverallResult"), "success") != "true") {
      if (contents.benchmarks.empty()) contents.benchmarks.emplace_back(name, Observation());
      const std::string why = fmt::format("its test failed{}{:.300}",
                                          contents.failure.empty() ? "" : ": ", contents.failure);
      for (auto& [own_name, seen] : contents.benchmarks)
        seen = {Outcome::failed, {{NoteCode::error, why}}};
    }
    std::ranges::move(contents.benchmarks, std::back_inserter(cases));
    tests.resize(cases.size(), name);
  }
  Run run = run_of(std::move(cases), {}, MachineClass::unknown());
  for (std::size_t k = 0; k != tests.size(); ++k) run.cases[k].info.family = tests[k];
  return run;
}

Run parse_unfinished_catch2_run(const std::string& text, const std::string& source) {
  const std::size_t last_test = text.rfind("<TestCase ");
  if (last_test == std::string::npos) return {};
  // Its opening tag is one line. A test without a result has failed.
  std::string whole = text.substr(0, text.find('\n', last_test));
  if (!whole.ends_with('>')) whole += '>';
  const char* const closing = root_of(text) == "Catch" ? "</Group></Catch>" : "</Catch2TestRun>";
  return parse_catch2_run(whole + "</TestCase>" + closing, source);
}

std::vector<std::string> parse_catch2_listing(const std::string& text, const std::string& source) {
  std::vector<std::string> names;
  if (text.find("<MatchingTests/>") != std::string::npos) return names;
  const pugi::xml_document document = parse_xml(text, "MatchingTests", source);
  for (const Element& test : document.first_child().children("TestCase"))
    names.emplace_back(test.child_value("Name"));
  return names;
}

}  // namespace tare::formats
