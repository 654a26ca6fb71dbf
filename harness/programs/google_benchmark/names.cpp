#include "programs/google_benchmark/names.hpp"

#include <algorithm>
#include <sstream>

namespace tare::programs {
namespace {

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string without_numbers(std::string line) {
  std::erase_if(line, [](unsigned char letter) { return std::isxdigit(letter) != 0; });
  return line;
}

}  // namespace

std::vector<std::string> listed_names(const std::string& listing, const std::string& chatter) {
  std::vector<std::string> names = lines_of(listing);
  for (const std::string& noise : lines_of(chatter)) {
    auto found = std::find(names.begin(), names.end(), noise);
    if (found == names.end()) {
      found = std::find_if(names.begin(), names.end(), [&](const std::string& line) {
        return without_numbers(line) == without_numbers(noise);
      });
    }
    if (found != names.end()) {
      names.erase(found);
    } else if (!names.empty()) {
      // A line that the program left open: the names came in the middle of it, or at its end.
      const bool split = names.size() > 1 && noise.ends_with(names.back());
      const std::string start = noise.substr(0, noise.size() - (split ? names.back().size() : 0));
      if (!names[0].starts_with(start)) continue;
      names[0].erase(0, start.size());
      if (split) names.pop_back();
    }
  }
  std::erase(names, "");
  return names;
}

std::string exact_filter(const std::vector<std::string>& names) {
  // POSIX extended syntax, in which a backslash before ] or } is an error.
  std::string filter = "^(";
  for (const std::string& name : names) {
    for (const char letter : name) {
      if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) filter += '\\';
      filter += letter;
    }
    filter += &name == &names.back() ? ")$" : "|";
  }
  return filter;
}

Traits traits_of(const std::string& name, bool has_one_thread) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  const bool threads = !has_one_thread &&
                       name.substr(name.rfind('/') + 1).starts_with("threads:") &&
                       !name.ends_with("/threads:1");
  const bool manual = has("/manual_time");
  return {threads, manual,
          !threads && !manual && !has("/real_time") && !has("/min_time:") && !has("/iterations:")};
}

}  // namespace tare::programs
