// Makes a user's text harmless to show. Whatever a user wrote passes through `printable` on its way
// to the terminal, to Markdown or to a page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare::report {

/// Valid UTF-8 on one line. Control characters, direction marks, invisible characters and bytes
/// that are not UTF-8 are spelt out, as in \x1b or \u202e.
std::string printable(std::string_view text);

/// How many columns of a terminal printable text takes.
std::size_t columns_of_text(std::string_view text);

/// Printable text in lines of at most `width` columns, broken at spaces where there are any.
std::vector<std::string> wrapped(std::string_view text, std::size_t width);

/// Printable, and cut off with "..." after about `most` bytes.
std::string clipped(std::string_view text, std::size_t most);

/// With each byte as %XX, except letters, digits and those in `kept`.
std::string percent_encoded(std::string_view text, std::string_view kept = "-._~:/?#@&=+%,;");

}  // namespace tare::report
