#include "model/parameters.hpp"

#include <charconv>

namespace tare {
namespace {

std::string_view without_spaces(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t k = 0; k != text.size(); ++k) {
    const char letter = text[k];
    if (letter == '<' || letter == '[' || letter == '(') ++depth;
    if ((letter == '>' || letter == ']' || letter == ')') && depth != 0) --depth;
    // A hyphen that starts a part is a minus.
    if (letter != separator || depth != 0 || (letter == '-' && k == start)) continue;
    parts.push_back(text.substr(start, k - start));
    start = k + 1;
  }
  parts.push_back(text.substr(start));
  return parts;
}

/// Not one such as 08, which another case could spell as 8.
std::optional<std::int64_t> as_number(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return fmt::format_int(number).c_str() == text ? std::optional(number) : std::nullopt;
}

/// Where the value starts in a part such as `rank:5` or `n=512`, or else 0.
std::size_t start_of_value(std::string_view part) {
  const auto is_of_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  const auto end =
      static_cast<std::size_t>(std::ranges::find_if_not(part, is_of_name) - part.begin());
  const bool has_one = end != 0 && end + 1 < part.size() && (part[end] == ':' || part[end] == '=');
  return has_one && part[end + 1] != ':' ? end + 1 : 0;
}

/// `stem` is for one without a name.
void add_axis(Coordinates& axes, std::string stem, std::string_view text) {
  text = without_spaces(text);
  if (const std::size_t start = start_of_value(text)) {
    stem = text.substr(0, start - 1);
    text = without_spaces(text.substr(start));
  }
  std::string name = stem;
  for (int k = 2; std::ranges::count(axes, name, &Coordinates::value_type::first) != 0; ++k)
    name = stem + std::to_string(k);
  const auto number = as_number(text);
  axes.emplace_back(name, number ? AxisValue(*number) : AxisValue(std::string(text)));
}

/// Takes them out of a word such as `sum<float, 4>`, pytest's `test_sum[100-f4]` or `sort 1000`.
std::string_view without_parameters(std::string_view word, Coordinates& axes) {
  const std::size_t space = word.rfind(' ');
  const bool ends_in_number = space != word.npos && space != 0 && as_number(word.substr(space + 1));
  std::string_view rest = ends_in_number ? word.substr(0, space) : word;
  const bool is_template = rest.ends_with('>');
  const std::size_t open = rest.find(is_template ? '<' : '[');
  if ((is_template || rest.ends_with(']')) && open != 0 && open < rest.size() - 2) {
    const std::string_view inside = rest.substr(open + 1, rest.size() - open - 2);
    for (const std::string_view each : split_outside_brackets(inside, is_template ? ',' : '-'))
      add_axis(axes, is_template ? "T" : "arg", each);
    rest = rest.substr(0, open);
  }
  if (ends_in_number) add_axis(axes, "arg", word.substr(space + 1));
  return rest;
}

}  // namespace

void read_parameters(CaseInfo& info) {
  if (!info.is_flat()) return;
  info.family.clear();
  info.axes.clear();
  std::string_view name = info.name;
  const std::size_t mark = name.rfind('#');
  const bool is_numbered = mark != name.npos && as_number(name.substr(mark + 1));
  if (is_numbered) name = name.substr(0, mark);
  bool is_first = true;
  for (const std::string_view part : split_outside_brackets(name, '/')) {
    if (!is_first && (as_number(part) || start_of_value(part) != 0)) {
      add_axis(info.axes, "arg", part);
    } else {
      info.family.append(is_first ? "" : "/").append(without_parameters(part, info.axes));
    }
    is_first = false;
  }
  if (is_numbered) info.family += info.name.substr(mark);
}

bool is_unnamed_axis(const std::string& axis) {
  const std::string stem = axis.substr(0, axis.find_last_not_of("0123456789") + 1);
  return stem == "arg" || stem == "T";
}

}  // namespace tare
