#include "workflows/own_sources.hpp"

#include <fstream>

#include "causes/edits.hpp"
#include "causes/object_file.hpp"
#include "os/command.hpp"

namespace tare::workflows {
namespace {

/// And not of the library that they measure.
bool is_source_of_benchmarks(const std::string& file) {
  static const Pattern sign(
      R"(^\s*#\s*include\s*[<"](benchmark/|catch2/|nanobench|nvbench/|tare/\w*suite)|)"
      R"(benchmark::State\b|^\s*int main\b)");
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (sign.matches(line)) return true;
  }
  return false;
}

}  // namespace

void note_own_sources(const sampling::Findings& findings, const sampling::Experiment& experiment,
                      Run& run) {
  const auto& base = experiment.base();
  const auto& root = experiment.head().sources;
  if (!base || !base->sources || !root) return;
  causes::ObjectFiles objects;
  causes::Edits edits(*base->sources, *root);
  std::map<std::string, bool> is_edited;
  const auto edited_source = [&](const Case& item) -> std::string {
    const auto changed = findings.changed_code.find(item.info.identity());
    if (changed == findings.changed_code.end()) return "";
    for (const changes::Function& each : changed->second) {
      const std::string file = objects[each.file.native()].steps_at(each.address).back().frame.file;
      if (!is_edited.contains(file))
        is_edited[file] = edits.touch(file, 1, INT_MAX) && is_source_of_benchmarks(file);
      if (is_edited[file]) return std::filesystem::path(file).lexically_relative(*root);
    }
    return "";
  };
  std::set<std::string> files;
  std::size_t edited = 0;
  for (Case& item : run.cases) {
    const std::string file = edited_source(item);
    if (file.empty()) continue;
    files.insert(file);
    if (!item.base) continue;
    ++edited;
    add_once(item.head.notes, note(NoteCode::own_source, file));
  }
  std::string options;
  for (const std::string& file : files) {
    if (options.size() < 200) options += " --take " + os::shell_word(file);
  }
  const auto added = std::ranges::count_if(run.cases, [](const Case& item) {
    return item.head.time && !item.base && !has_note(item.head.notes, NoteCode::not_compared);
  });
  if (edited != 0) {
    run.notes.push_back(note(NoteCode::edited_benchmarks, counted(edited, "case"), options));
  } else if (added != 0) {
    run.notes.push_back(note(NoteCode::new_benchmarks, counted(added, "new case"),
                             options.empty() ? " --take PATH" : options));
  }
}

}  // namespace tare::workflows
