// `history`: reads many runs, and has the judge find their steps and drift.
#include "judge/history.hpp"

#include <cstring>
#include <future>

#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "workflows/storage.hpp"
#include "workflows/workflows.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_warnings = 10;

struct HistoryInput {
  fs::path file;
  bool named = false;  ///< By the user, and not just found in a folder.
};

std::vector<fs::path> result_files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && formats::is_result_file(entry->path())) {
      files.push_back(entry->path());
    }
  }
  // Where dates tie, this is the order of the runs: 9.json comes before 10.json.
  std::ranges::sort(files, [](const fs::path& a, const fs::path& b) {
    return strverscmp(a.c_str(), b.c_str()) < 0;
  });
  return files;
}

/// Each file once, however often it is given.
std::vector<HistoryInput> history_inputs(const HistoryRequest& request) {
  std::vector<HistoryInput> inputs;
  std::map<fs::path, std::size_t> places;
  const auto real = [](const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)); };
  for (const fs::path& given : request.inputs) {
    const bool named = !fs::is_directory(given);
    for (const fs::path& file : named ? std::vector{given} : result_files_under(given)) {
      if (!named && request.json && real(file) == real(*request.json)) continue;
      const auto [place, is_new] = places.emplace(real(file), inputs.size());
      if (is_new) inputs.push_back({file});
      if (named) inputs[place->second].named = true;
    }
  }
  return inputs;
}

/// Throws InputError for a file that is no point of a history.
Run read_point(const fs::path& file, const Metric& metric) {
  Run point = formats::read_results(file, metric);
  if (!point.base.empty()) {
    throw InputError(file.string() + " is a comparison, and a history is made of runs");
  }
  return point;
}

struct Gathered {
  judge::RunCollection runs;
  std::size_t readable = 0;
  std::vector<std::string> problems;
  std::vector<std::string> undated;
};

/// One bad file in a folder of a thousand is passed over. One that the user named is an error.
Gathered gather_runs(const HistoryRequest& request, const Metric& metric) {
  Gathered gathered;
  const std::vector<HistoryInput> inputs = history_inputs(request);
  // Nearly all of the time goes into parsing, so a few files are read at once.
  constexpr std::size_t read_ahead = 4;
  std::vector<std::future<Run>> points;
  for (std::size_t k = 0; k != inputs.size(); ++k) {
    if (os::interrupted()) throw os::Interrupted();
    while (points.size() < std::min(k + read_ahead, inputs.size())) {
      points.push_back(std::async(read_point, inputs[points.size()].file, metric));
    }
    try {
      const Run point = points[k].get();
      if (point.date.empty() && point.commit_date.empty())
        gathered.undated.push_back(inputs[k].file.string());
      gathered.runs.add(inputs[k].file.string(), point);
      ++gathered.readable;
    } catch (const InputError& error) {
      if (inputs[k].named) throw;
      gathered.problems.emplace_back(error.what());
    }
  }
  return gathered;
}

}  // namespace

History history(const HistoryRequest& request, const Context& context) {
  const Metric metric = request.metric.value_or(Metric());
  judge::Policy policy = read_policy(request.judging, judge::Against::history);
  policy.higher_is_better = metric.higher_is_better;
  const auto [runs, readable, problems, undated] = gather_runs(request, metric);
  for (std::size_t k = 0; k != std::min(problems.size(), most_warnings); ++k)
    context.tell("tare: left out: " + problems[k]);
  if (!undated.empty()) {
    context.tell(fmt::format("tare: {} without a readable date may be out of order, such as {}",
                             counted(undated.size(), "run"), undated[0]));
  }
  if (readable == 0) throw InputError("found no run to read; in folders, only *.json files count");

  History found = runs.judged(request.filter, policy);
  Run& standing = found.standing;
  standing.metric = metric;
  if (!problems.empty())
    standing.notes.push_back(note(NoteCode::left_out, counted(problems.size(), "file")));
  if (metric.higher_is_better)
    standing.notes.push_back(note(NoteCode::higher_is_better, metric.name));
  if (metric.direction_assumed)
    standing.notes.push_back(note(NoteCode::direction_assumed, metric.name));
  standing.gate = judge::gate(standing);
  if (request.json) os::write_file(*request.json, formats::to_json(found));
  return found;
}

}  // namespace tare::workflows
