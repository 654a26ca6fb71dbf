// The rows of a history, one machine class after another.
#include "report/digest.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

std::vector<Line> digest_class(const History& history, const Machine& machine, bool every_case) {
  Run run;
  run.metric = history.standing.metric;
  std::vector<std::string> steps;
  for (std::size_t k = 0; k != history.series.size(); ++k) {
    if (history.standing.cases[k].info.machine != machine) continue;
    run.cases.push_back(history.standing.cases[k]);
    std::string& places = steps.emplace_back(history.series[k].drift ? "drift" : "");
    for (const auto& step : history.series[k].steps) places += fmt::format(" {}", step.index);
  }
  std::vector<Line> lines =
      digest(run, every_case, [&](const Case& item) { return steps.at(&item - run.cases.data()); });
  if (!every_case) count_unchanged(lines, "case", " without a step or a drift");
  return lines;
}

}  // namespace

std::vector<Line> digest(const History& history, bool every_case) {
  const std::vector<Machine> classes = history.classes();
  std::vector<Line> lines;
  for (std::size_t k = 0; k != classes.size(); ++k) {
    for (Line& line : digest_class(history, classes[k], every_case)) {
      if (classes.size() > 1) line.name.insert(0, fmt::format("class {}, ", k + 1));
      lines.push_back(std::move(line));
    }
  }
  put_in_order(lines);
  return lines;
}

std::string span_of(const History& history) {
  std::string count = counted(history.runs.size(), "run");
  if (history.runs.empty() || history.runs.front().date.empty()) return count;
  return fmt::format("{}, from {:.10} to {:.10}", count, history.runs.front().date,
                     history.runs.back().date);
}

std::vector<std::string> class_legend(const History& history) {
  const std::vector<Machine> classes = history.classes();
  std::vector<std::string> sentences;
  for (std::size_t k = 0; classes.size() > 1 && k != classes.size(); ++k) {
    sentences.push_back(fmt::format("Class {} is {}.", k + 1, describe(classes[k])));
  }
  return sentences;
}

}  // namespace tare::report
