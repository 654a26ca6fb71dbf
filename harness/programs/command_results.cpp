#include "programs/command_results.hpp"

#include <fstream>

#include "formats/nanobench_file.hpp"
#include "formats/result_files.hpp"

namespace tare::programs {
namespace {

namespace fs = std::filesystem;

/// From the first line that opens JSON to the last bracket, since a build may print before it.
std::string json_in(const std::string& text) {
  static const Pattern opening(R"(^\s*(\{|\[\s*(\{|$)))");
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    if (opening.matches(text.substr(start, std::min<std::size_t>(end - start, 100))))
      return text.substr(start, text.find_last_of("]}") + 1 - start);
  }
  return "";
}

class CommandResults final : public HarnessProgram {
 public:
  explicit CommandResults(const ShellCommand& command)
      : HarnessProgram({.shell = command}, command.settings) {
    marks = {.ends = formats::is_nanobench_row, .are_guessed = true};
    discover();
    is_known_ = true;
  }

  Printout read(const Output& output) override {
    if (settings_.is_one_case) return {};
    std::vector<Case> cases;
    if (files_.empty()) cases = printed_in(output.out);
    for (const fs::path& file : is_known_ || !cases.empty() ? std::vector<fs::path>() : written_) {
      if (formats::is_result_file(file) && !cases_in(file, file).empty())
        files_[file] = fs::file_time_type::min();
    }
    for (const auto& [file, changed] : files_) {
      own_files.insert(file);
      must_run_alone = true;
      std::error_code absent;
      if (fs::last_write_time(file, absent) == changed || absent)
        throw InputError("it did not write " + file.string() + " again");
      std::ranges::move(cases_in(file, file), std::back_inserter(cases));
    }
    number_namesakes(cases);
    return without_parts(std::move(cases));
  }

 private:
  /// The other side may have written the same file, even within this tick of the clock. So that is
  /// made a second older.
  os::Invocation command(const Choice&, const std::string&) override {
    std::error_code absent;
    for (auto& [file, changed] : files_) {
      const fs::file_time_type written = fs::last_write_time(file, absent);
      if (!absent) fs::last_write_time(file, written - std::chrono::seconds(1), absent);
      changed = fs::last_write_time(file, absent);
    }
    return invocation({});
  }

  std::vector<Case> printed_in(const std::string& output) const {
    for (const std::string& text : {output, json_in(output)}) {
      const os::Descriptor file = os::memory_file();
      std::ofstream(file.path(), std::ios::binary) << text;
      if (auto cases = cases_in(file.path(), "its output"); !cases.empty()) return cases;
    }
    return {};
  }

  /// None if it is no result file, or lacks the metric.
  std::vector<Case> cases_in(const fs::path& file, const std::string& source) const try {
    auto run = formats::read_other_tools_results(file, source, settings_.metric);
    if (!run) run = formats::read_results(file, settings_.metric.value_or(Metric()));
    std::erase_if(run->cases, [](const Case& item) {
      return item.info.kernel || item.head.outcome == Outcome::missing;
    });
    return run->count(NoteCode::no_metric) == run->cases.size() ? std::vector<Case>() : run->cases;
  } catch (const formats::UnknownUnit&) {
    throw;
  } catch (const InputError&) {
    return {};
  }

  bool is_known_ = false;  ///< Where its results are.
  std::map<fs::path, fs::file_time_type> files_;
};

}  // namespace

std::shared_ptr<HarnessProgram> look_for_results(const ShellCommand& command) {
  return std::make_shared<CommandResults>(command);
}

}  // namespace tare::programs
