#include "workflows/report_folder.hpp"

#include <fmt/format.h>

#include "model/error.hpp"
#include "model/pattern.hpp"
#include "os/files.hpp"

namespace tare::workflows {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& file) {
  return fs::is_regular_file(file) ? os::read_file(file) : "";
}

/// Knows a report's two pages by how they start, and its other files from those pages.
class EarlierReport {
 public:
  explicit EarlierReport(const fs::path& folder)
      : markdown_(contents_of(folder / "report.md")), page_(contents_of(folder / "index.html")) {
    if (!Pattern("^### [^ ]+ tare: ").matches(markdown_.substr(0, markdown_.find('\n'))))
      markdown_.clear();
    if (!page_.starts_with("<!DOCTYPE html>") || !has(page_, "</style>\n<title>tare: "))
      page_.clear();
  }

  bool includes(const std::string& name) const {
    if (name == "report.md") return !markdown_.empty();
    if (name == "index.html") return !page_.empty();
    return has(markdown_, '(' + name + ')') || has(markdown_, '/' + name + ')') ||
           has(page_, "<script defer src=\"" + name + '"');
  }

 private:
  static bool has(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
  }

  std::string markdown_;
  std::string page_;
};

}  // namespace

void replace_report(const fs::path& folder, const ReportFiles& files) {
  const EarlierReport earlier(folder);
  for (const auto& [name, contents] : files) {
    const fs::path file = folder / name;
    std::error_code unreachable;
    if (contents && fs::exists(file, unreachable) && !earlier.includes(name) &&
        contents_of(file) != contents) {
      throw InputError(fmt::format(
          "{} is not from a report of tare's; move it, or give another --out", file.string()));
    }
  }
  for (const auto& [name, contents] : files) {
    // An earlier report's plot would pass for this one's.
    if (!contents && earlier.includes(name)) fs::remove(folder / name);
  }
  for (const auto& [name, contents] : files) {
    if (contents) os::write_file(folder / name, *contents);
  }
}

}  // namespace tare::workflows
