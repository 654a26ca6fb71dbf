#include "formats/syntax_errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/error.hpp"

namespace tare::formats {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr const char* write_to_a_file =
    "run the benchmark with --benchmark_out=FILE --benchmark_out_format=json, or nvbench with "
    "--json FILE";

using Sign = std::pair<std::string_view, const char*>;

/// By how the file starts.
constexpr std::array<Sign, 7> other_kinds = {{
    {"\xff\xfe", "the file is in UTF-16; save it as UTF-8"},
    {"\xfe\xff", "the file is in UTF-16; save it as UTF-8"},
    {"\x1f\x8b", "the file is compressed; unpack it with gunzip"},
    {"PK\3\4", "the file is a zip archive; unpack it"},
    {"version https://git-lfs", "the file is only a pointer of Git LFS; run `git lfs pull`"},
    {"```", "the JSON stands in a fence of Markdown; remove the lines with ```"},
    {"<", "the file is HTML, or XML that Catch2 did not write with --reporter xml"},
}};

/// By the text at which the parser stopped.
constexpr std::array<Sign, 11> slips = {{
    {"<<<<<<<", "a merge conflict was left in the file"},
    {"'", "JSON takes straight double quotes"},
    {"“", "JSON takes straight double quotes"},
    {"”", "JSON takes straight double quotes"},
    {"\u00a0", "there is a no-break space, which JSON does not take for a space"},
    {"NaN", "a number is NaN, which JSON does not allow"},
    {"Infinity", "a number is infinite, which JSON does not allow"},
    {"#", "a comment starts with //"},
    {"%", R"(a percentage stands in quotes, as in "3%")"},
    {"True", "JSON spells it true"},
    {"False", "JSON spells it false"},
}};

/// `before` and `rest` meet at the byte that the parser could not take.
std::string slip_at(std::string_view before, std::string_view rest, std::string_view complaint) {
  const auto says = [&](const char* words) { return complaint.find(words) != complaint.npos; };
  if (says("ill-formed UTF-8")) return "there are bytes that are not UTF-8; save the file as UTF-8";
  if (says("forbidden character after backslash"))
    return R"(a backslash in a text must be doubled, as in "\\d")";
  if (says("U+000A") && says("must be escaped")) return "a text lacks its closing quote";
  for (const auto& [sign, words] : slips) {
    if (rest.starts_with(sign)) return words;
  }
  const bool after_comma = before.substr(0, before.find_last_not_of(blanks) + 1).ends_with(',');
  if (after_comma && (rest.starts_with(']') || rest.starts_with('}')))
    return fmt::format("there is a comma before the closing {}; remove it", rest[0]);
  if (says("expected end of input") && rest.starts_with('{'))
    return "a second document follows the first; give each a file of its own";
  return "";
}

std::string cause_of(std::string_view text, std::size_t position, std::string_view complaint,
                     Origin origin) {
  const std::size_t start = text.find_first_not_of(blanks, text.starts_with("\ufeff") ? 3 : 0);
  const char* const incomplete = origin == Origin::run ? ", so the run is incomplete" : "";
  if (start == text.npos) return std::string("the file is empty") + incomplete;
  for (const auto& [sign, words] : other_kinds) {
    if (text.substr(start).starts_with(sign) && !text.substr(start).starts_with("<<")) return words;
  }
  if (text.substr(0, 2).find('\0') != text.npos)
    return "the file is in UTF-16, or is not text; save it as UTF-8";
  if (position > text.size()) return std::string("the file is cut off") + incomplete;

  const std::size_t at = std::max<std::size_t>(position, 1) - 1;
  const bool is_object = text[start] == '{' || text[start] == '[';
  std::string slip = slip_at(text.substr(0, at), text.substr(at), complaint);
  if (!slip.empty() && (is_object || origin != Origin::run)) return slip;
  if (origin == Origin::run && !is_object)
    return std::string("this is not JSON. Console output and other tables cannot be read; ") +
           write_to_a_file;
  // The parser's own words follow the place, which it spells in its own way.
  const std::string_view detail = complaint.substr(complaint.find(": ") + 1);
  return fmt::format("this is not valid JSON:{:.200}{}{}", detail,
                     origin == Origin::run ? ". If the program printed that, " : "",
                     origin == Origin::run ? write_to_a_file : "");
}

}  // namespace

void refuse_syntax(std::string_view text, std::size_t position, std::string_view complaint,
                   const std::string& source, Origin origin) {
  const std::size_t end = std::max<std::size_t>(std::min(position, text.size()), 1) - 1;
  throw InputError(fmt::format("{}, line {}: {}", source,
                               1 + std::ranges::count(text.substr(0, end), '\n'),
                               cause_of(text, position, complaint, origin)));
}

}  // namespace tare::formats
