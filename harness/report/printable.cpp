#include "report/printable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <optional>

namespace tare::report {
namespace {

namespace utf = boost::locale::utf;

/// The characters that steer a terminal, reorder or break a line, or cannot be seen. The joiners
/// U+200C and U+200D are not among them, since several scripts need those.
constexpr std::array<std::pair<utf::code_point, utf::code_point>, 10> harmful = {
    {{0, 0x1f},
     {0x7f, 0x9f},
     {0x61c, 0x61c},
     {0x200b, 0x200b},
     {0x200e, 0x200f},
     {0x2028, 0x202e},
     {0x2060, 0x206f},
     {0xfeff, 0xfeff},
     {0xfff9, 0xffff},
     {0xe0000, 0xe007f}}};

struct Character {
  std::string_view bytes;
  std::optional<utf::code_point> code;  ///< Nothing for a byte that is not UTF-8.
};

/// Removes the first character from `text`, which is not empty.
Character take_character(std::string_view& text) {
  const auto* end = text.begin();
  const utf::code_point code = utf::utf_traits<char>::decode(end, text.end());
  const bool valid = code != utf::illegal && code != utf::incomplete;
  const std::string_view bytes = text.substr(0, valid ? end - text.begin() : 1);
  text.remove_prefix(bytes.size());
  return {bytes, valid ? std::optional(code) : std::nullopt};
}

/// fmt pads by columns, and so knows which characters take two.
std::size_t columns_of_character(std::string_view bytes) {
  return bytes.size() > 2 && fmt::formatted_size("{:2}", bytes) == bytes.size() ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    const utf::code_point value = code.value_or(static_cast<unsigned char>(bytes[0]));
    const auto holds_it = [&](auto span) { return span.first <= value && value <= span.second; };
    if (code && std::ranges::none_of(harmful, holds_it)) {
      result += bytes;
    } else if (value == '\n') {
      result += "\\n";
    } else {
      result += value <= 0xff ? fmt::format("\\x{:02x}", value) : fmt::format("\\u{:04x}", value);
    }
  }
  return result;
}

std::size_t columns_of_text(std::string_view text) {
  std::size_t columns = 0;
  while (!text.empty()) columns += columns_of_character(take_character(text).bytes);
  return columns;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines(1);
  for (std::size_t used = 0; !text.empty();) {
    const std::string_view bytes = take_character(text).bytes;
    used += columns_of_character(bytes);
    lines.back() += bytes;
    if (used <= width || lines.back() == bytes) continue;
    std::string& full = lines.back();
    const std::size_t space = full.rfind(' ');
    const std::size_t cut = space == 0 || space == full.npos ? full.size() - bytes.size() : space;
    std::string rest = full.substr(cut == space ? cut + 1 : cut);
    full.erase(cut);
    used = columns_of_text(rest);
    lines.push_back(std::move(rest));
  }
  return lines;
}

std::string clipped(std::string_view text, std::size_t most) {
  std::string line = printable(text);
  if (line.size() <= most) return line;
  while ((static_cast<unsigned char>(line[most]) & 0xc0) == 0x80) --most;  // Inside a letter.
  return line.substr(0, most) + "...";
}

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string address;
  for (const unsigned char letter : text) {
    const bool safe =
        std::isalnum(letter) != 0 || kept.find(static_cast<char>(letter)) != std::string_view::npos;
    address += safe ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return address;
}

}  // namespace tare::report
