#include "workflows/history_inputs.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <future>

#include "formats/benchmark_context.hpp"
#include "formats/result_files.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

struct HistoryInput {
  fs::path file;
  bool named = false;    ///< By the user, and not just found in a folder.
  fs::path within = {};  ///< Its path from the folder that was given, or else as it was named.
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
      if (!named && request.json && real(file) == real(*request.json)) {
        if (formats::is_history(file) || fs::is_empty(file)) continue;
        os::check_input(file);
      }
      const auto [place, is_new] = places.emplace(real(file), inputs.size());
      if (is_new) inputs.push_back({file, named, named ? file : file.lexically_relative(given)});
      if (named) inputs[place->second].named = true;
    }
  }
  return inputs;
}

/// Throws InputError for a file that is no point of a history.
Run read_point(const fs::path& file, const std::optional<Metric>& metric) {
  Run point = formats::read_results(file, metric);
  if (!metric && !point.metric.is_real_time()) {
    throw InputError(fmt::format("{}: no case has the metric real_time; the file holds {}",
                                 file.string(), point.metric.name));
  }
  if (!point.base.empty()) {
    throw InputError(file.string() + " is a comparison, and a history is made of runs");
  }
  return point;
}

/// Applies the options that say where a file keeps its commit and its class.
class Labeller {
 public:
  explicit Labeller(const HistoryRequest& request) : request_(request) {}

  void label(Run& run, const HistoryInput& input) {
    for (const auto& [key, value] : run.context) keys_.insert(key);
    if (!request_.commit_key.empty())
      run.commit = noted("--commit-key " + request_.commit_key,
                         formats::context_value(run, request_.commit_key));
    std::vector<std::string> traits;
    for (const std::string& key : request_.class_keys) {
      const std::string value = noted("--class-key " + key, formats::context_value(run, key));
      if (!value.empty()) traits.push_back(fmt::format("{}={}", key, value));
    }
    for (const PathPart& part : request_.class_paths)
      traits.push_back(noted("--class-path " + part.text(), part.of(input.file, input.within)));
    std::erase(traits, "");
    if (traits.empty()) return;
    for (Case& item : run.cases) {
      std::string& flags = item.info.machine.flags;
      flags += fmt::format("{}{}", flags.empty() ? "" : "; ", fmt::join(traits, "; "));
    }
  }

  /// A mistyped option would otherwise pool the classes, in silence.
  void require_all_found() const {
    for (const auto& [option, found] : found_) {
      if (found) continue;
      if (option.starts_with("--class-path"))
        throw InputError(option + ": no file's path has that");
      throw InputError(fmt::format(
          "{}: no file has that key in its \"context\"{}{:.600}", option,
          keys_.empty() ? "" : "; the keys are: ", fmt::format("{}", fmt::join(keys_, ", "))));
    }
  }

 private:
  std::string noted(const std::string& option, std::string value) {
    found_[option] |= !value.empty();
    return value;
  }

  const HistoryRequest& request_;
  std::map<std::string, bool> found_;
  std::set<std::string> keys_;
};

}  // namespace

Gathered gather_runs(const HistoryRequest& request, const Renames& renames) {
  Gathered gathered;
  const std::vector<HistoryInput> inputs = history_inputs(request);
  Labeller labeller(request);
  // Nearly all of the time goes into parsing, so a few files are read at once.
  constexpr std::size_t read_ahead = 4;
  std::vector<std::future<Run>> points;
  for (std::size_t k = 0; k != inputs.size(); ++k) {
    if (os::interrupted()) throw os::Interrupted();
    while (points.size() < std::min(k + read_ahead, inputs.size())) {
      points.push_back(std::async(read_point, inputs[points.size()].file, request.metric));
    }
    try {
      Run point = points[k].get();
      labeller.label(point, inputs[k]);
      renames.apply(point.cases);
      gathered.runs.add(inputs[k].file.string(), std::move(point));
    } catch (const InputError& error) {
      if (inputs[k].named) throw;
      gathered.problems.emplace_back(error.what());
    }
  }
  labeller.require_all_found();
  return gathered;
}

}  // namespace tare::workflows
