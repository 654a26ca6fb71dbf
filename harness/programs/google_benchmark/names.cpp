#include "programs/google_benchmark/names.hpp"

#include <algorithm>
#include <span>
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

/// The length of the whole characters with which both begin.
std::size_t shared_start(const std::string& one, const std::string& other) {
  auto length = static_cast<std::size_t>(std::ranges::mismatch(one, other).in1 - one.begin());
  const auto continues = [&](const std::string& text) { return (text[length] & 0xc0) == 0x80; };
  while (length != 0 && (continues(one) || continues(other))) --length;
  return length;
}

/// An expression for what follows the first `from` bytes, which these sorted names share. It is a
/// tree of their common parts, because a program tries a flat list entry by entry for each of its
/// cases. The syntax is POSIX extended, in which a backslash before ] or } is an error.
std::string endings(std::span<const std::string> names, std::size_t from) {
  const std::size_t shared = shared_start(names.front(), names.back());
  std::string text;
  for (const char letter : names.front().substr(from, shared - from)) {
    if (std::string_view(".[\\()*+?{|^$").find(letter) != std::string_view::npos) text += '\\';
    text += letter;
  }
  if (names.size() == 1) return text + '$';
  for (char mark = '('; !names.empty(); mark = '|') {
    std::size_t count = 1;
    while (count != names.size() && shared_start(names[0], names[count]) > shared) ++count;
    text += mark + endings(names.first(count), shared);
    names = names.subspan(count);
  }
  return text + ')';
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

std::string exact_filter(std::vector<std::string> names) {
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return '^' + endings(names, 0);
}

std::size_t filter_growth(const std::string& last, const std::string& name) {
  return name.size() - shared_start(last, name) + 4;
}

Traits traits_of(const std::string& name, bool has_one_thread) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  const bool threads = !has_one_thread &&
                       name.substr(name.rfind('/') + 1).starts_with("threads:") &&
                       !name.ends_with("/threads:1");
  const bool manual = has("/manual_time");
  const bool fixed = has("/iterations:");
  const auto number_after = [&](std::string_view label) {
    const std::size_t at = name.rfind(label);
    return at == std::string::npos ? 0 : std::strtod(&name[at + label.size()], nullptr);
  };
  const double loop = number_after("/min_time:");
  const bool is_too_short = has("/min_time:") && loop == 0;
  return {threads,
          manual,
          !(threads || manual || fixed || is_too_short || has("/real_time") ||
            has("/min_warmup_time:")),
          fixed,
          loop,
          number_after("/min_warmup_time:"),
          number_after("/repeats:")};
}

}  // namespace tare::programs
