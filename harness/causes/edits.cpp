#include "causes/edits.hpp"

#include <fstream>
#include <sstream>

#include "os/command.hpp"
#include "os/files.hpp"

namespace tare::causes {
namespace {

namespace fs = std::filesystem;

/// Those that are still as they were built.
std::set<fs::path> sources_of(const Profile& profile) {
  std::set<std::string_view> files;
  for (const Spot& spot : profile.spots) {
    for (const Step* step : spot.stack) {
      if (step->owner <= Owner::library && !step->frame.text.empty())
        files.insert(step->frame.file);
    }
  }
  return {files.begin(), files.end()};
}

bool is_code(const std::string& line) {
  const std::string text = line.substr(std::min(line.find_first_not_of(" \t\r"), line.size()));
  return !text.empty() && !text.starts_with("//") && !text.starts_with("/*") &&
         !text.starts_with("* ") && text != "*" && text != "*/";
}

}  // namespace

std::set<int> edited_lines(const std::string& diff) {
  std::set<int> lines;
  long next = 0;
  std::istringstream text(diff);
  for (std::string line; std::getline(text, line);) {
    // Such as "@@ -7,2 +6,0 @@", which removes two lines after the sixth.
    if (const std::size_t plus = line.find(" +"); line.starts_with("@@") && plus != line.npos) {
      char* rest = nullptr;
      next = std::clamp(std::strtol(&line[plus + 2], &rest, 10), 0L, 1L << 30);
      next += std::string_view(rest).starts_with(",0 ") ? 1 : 0;
    } else if (next != 0 && (line.starts_with('+') || line.starts_with('-'))) {
      if (is_code(line.substr(1))) lines.insert(static_cast<int>(next));
      next += line[0] == '+' ? 1 : 0;
    }
  }
  return lines;
}

void Edits::learn_from(const Profile& base, const Profile& head) {
  if (!head_root_.empty()) return;
  const std::set<fs::path> before = sources_of(base);
  int longest = 0;
  for (const fs::path& file : sources_of(head)) {
    if (before.contains(file)) continue;
    for (fs::path one : before) {
      fs::path other = file;
      int shared = 0;
      for (; one.has_filename() && one.filename() == other.filename(); ++shared)
        std::tie(one, other) = std::pair(one.parent_path(), other.parent_path());
      if (shared > longest)
        std::tie(longest, base_root_, head_root_) = std::tie(shared, one, other);
    }
  }
}

Edits& Edits::back() {
  if (!back_) back_ = std::make_unique<Edits>();
  back_->base_root_ = head_root_;
  back_->head_root_ = base_root_;
  return *back_;
}

bool Edits::touch(const std::string& file, int first_line, int last_line) {
  const auto [known, is_new] = lines_.try_emplace(head_root_.empty() ? "" : file);
  if (is_new && !head_root_.empty() && os::lies_in(file, head_root_)) {
    fs::path before = base_root_ / fs::path(file).lexically_relative(head_root_);
    std::error_code absent;
    if (!fs::exists(before, absent)) before = "/dev/null";
    if (os::checksum_of_file(before) != os::checksum_of_file(file)) {
      known->second = edited_lines(
          os::run_command({.words = {"git", "diff", "--no-index", "--no-ext-diff", "--no-color",
                                     "--no-textconv", "--unified=0", "--inter-hunk-context=0",
                                     "--ignore-all-space", "--", before, file},
                           .folder = "/",
                           .environment = {"GIT_DIFF_OPTS"},
                           .timeout = 20})
              .out);
    }
  }
  const auto edited = known->second.lower_bound(first_line);
  return edited != known->second.end() && *edited <= last_line;
}

/// Its end is found by counting braces. One that is not in code can only make it a little off.
bool Edits::touch_function(const std::string& file, int first_line) {
  if (first_line == 0 || !touch(file, first_line, std::numeric_limits<int>::max())) return false;
  std::ifstream source(file);
  int number = 1;
  std::ptrdiff_t depth = 0;
  for (std::string line; std::getline(source, line); ++number) {
    if (number < first_line) continue;
    line.erase(std::min(line.find("//"), line.size()));
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    if (depth <= 0 && line.find_first_of("};") != std::string::npos) break;
  }
  return touch(file, first_line, number);
}

}  // namespace tare::causes
