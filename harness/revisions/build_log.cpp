#include "revisions/build_log.hpp"

#include <algorithm>

#include "model/pattern.hpp"

namespace tare::revisions {
namespace {

constexpr std::size_t longest_message = 600;

/// Without the escape sequences that colour it.
std::string plain(std::string line) {
  line.resize(std::min(line.size(), longest_message));
  for (std::size_t start = 0; (start = line.find("\x1b[", start)) != std::string::npos;) {
    line.erase(start, std::min(line.find_first_of("mK", start), line.size()) - start + 1);
  }
  return line;
}

}  // namespace

std::string first_error(std::istream& log) {
  // A linker's own words do not say "error", and come before the compiler's summary that does.
  const Pattern error(
      R"((^|\s)(error|Error|ERROR)( #\S+|\[\w+\])? ?: |^CMake Error|undefined reference to )"
      R"(|multiple definition of |ld\S*: cannot find |: \*\*\* |: (command )?not found$)"
      R"(|No space left on device|Disk quota exceeded)");
  std::string last_lines;
  for (std::string line; std::getline(log, line);) {
    line = plain(line);
    if (!error.matches(line)) {
      if (!line.empty()) last_lines += (last_lines.empty() ? "" : " ") + line;
      last_lines.erase(0, last_lines.size() - std::min(last_lines.size(), longest_message));
      continue;
    }
    // CMake gives only the place on that line, and indents its message below.
    for (std::string more; line.starts_with("CMake Error") && log.peek() == ' ';) {
      std::getline(log >> std::ws, more);
      line += " " + more;
    }
    return plain(line);
  }
  return last_lines;
}

bool is_in_the_code(const std::string& error) {
  return Pattern("error: |undefined reference to |multiple definition of ").matches(error);
}

}  // namespace tare::revisions
