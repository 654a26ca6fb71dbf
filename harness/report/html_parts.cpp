#include "report/html_parts.hpp"

#include <fmt/ranges.h>

#include "report/one_cause.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

constexpr std::size_t most_open_html_rows = 10;

constexpr const char* page_style = R"(<style>
:root { color-scheme: light dark; --ink: #1f2328; --faint: #59636e; --rule: #d1d9e0; --page: #fff }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e6edf3; --faint: #9ea7b3; --rule: #3d444d; --page: #0d1117 }
}
body { font: 15px/1.45 system-ui, sans-serif; color: var(--ink); background: var(--page);
       max-width: 82em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word }
h1 { font-size: 1.5em; border-left: .35em solid; padding-left: .5em }
h1.well { border-color: #009e73 } h1.doubtful { border-color: #e69f00 }
h1.bad { border-color: #d55e00 }
h2 { font-size: 1.1em; margin: 1.4em 0 .4em }
details { margin: .8em 0 } summary { cursor: pointer; font-weight: 600 }
.table { overflow-x: auto } table { border-collapse: collapse; width: 100%; font-size: .92em }
th, td { text-align: left; vertical-align: top; padding: .35em .6em;
         border-bottom: 1px solid var(--rule) }
.figure { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.words { overflow-wrap: anywhere; min-width: 16em }
small { display: block; font-size: .8em } small, th, footer { color: var(--faint) } footer { margin-top: 2em } footer p { margin: .3em 0 }
a { color: inherit }
img { display: block; width: 100%; max-width: 880px; margin: 1.5em 0; border-radius: 6px }
</style>
)";

std::string html_link(const std::string& url, const std::string& inner_html) {
  return fmt::format("<a href=\"{}\">{}</a>", escaped(percent_encoded(url)), inner_html);
}

std::string html_row(const Line& line, const std::vector<Column>& columns) {
  std::string row = "<tr><td class=\"words\">";
  const std::string name = line.folded || !line.parts.empty()
                               ? escaped(line.name)
                               : "<code>" + escaped(line.name) + "</code>";
  row += line.link.empty() ? name : html_link(line.link, name);
  if (!line.where.empty()) row += ", " + escaped(line.where);
  if (!line.parts.empty())
    row += "<small>" + escaped(parts_in_words(line, line.parts.size())) + "</small>";
  if (!line.worst.empty()) {
    row += fmt::format("<small>worst of {}: {}</small>", line.cases, escaped(line.worst));
  }
  for (const Column& column : columns) {
    const std::string cell = escaped(line.*column.cell);
    row += column.cell == &Line::class_label ? "<td>" : "<td class=\"figure\">";
    row += (column.cell == &Line::change ? "<b>" + cell + "</b>" : cell);
  }
  std::vector<std::string> reasons = reasons_of(line);
  for (std::string& reason : reasons) reason = escaped(reason);
  return row + fmt::format("<td class=\"words\">{}\n", fmt::join(reasons, "<br>"));
}

std::string html_table(const std::vector<Line>& lines) {
  const std::vector<Column> columns = columns_of(lines);
  std::string text = "<div class=\"table\"><table>\n<tr><th>Case";
  for (const Column& column : columns)
    text += fmt::format("<th{}>{}", column.cell == &Line::class_label ? "" : " class=\"figure\"",
                        column.heading);
  const auto explained = [](const Line& line) { return !reasons_of(line).empty(); };
  text += std::ranges::any_of(lines, explained) ? "<th>Why\n" : "<th>\n";
  for (const Line& line : lines) text += html_row(line, columns);
  return text + "</table></div>\n";
}

std::string closed_table(const std::string& title, const std::vector<Line>& lines) {
  if (lines.empty()) return "";
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", escaped(title),
                     html_table(lines));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    result += letter == '&'   ? "&amp;"
              : letter == '<' ? "&lt;"
              : letter == '>' ? "&gt;"
              : letter == '"' ? "&quot;"
                              : std::string(1, letter);
  }
  return result;
}

std::string page_start(const Document& document, std::string_view allowed) {
  constexpr std::array<const char*, 3> moods = {"well", "doubtful", "bad"};
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; {0}; style-src 'unsafe-inline'">
{1}<title>tare: {2}</title>
<h1 class="{3}">tare: {2}</h1>
<p>{4}</p>
)",
                     allowed, page_style, escaped(document.title),
                     moods.at(static_cast<std::size_t>(document.mood)), escaped(document.counts));
}

std::string html_section(const Section& section) {
  const auto& [title, lines, urgent, summary, link] = section;
  if (!urgent) return closed_table(title, lines);
  const auto cut =
      lines.begin() + static_cast<std::ptrdiff_t>(std::min(lines.size(), most_open_html_rows));
  std::string text =
      "<h2>" + (link.empty() ? escaped(title) : html_link(link, escaped(title))) + "</h2>\n";
  if (!summary.empty()) text += "<p>" + escaped(summary) + "</p>\n";
  return text + html_table({lines.begin(), cut}) +
         closed_table(fmt::format("{} more", lines.end() - cut), {cut, lines.end()});
}

std::string page_end(const Document& document) {
  std::string text = "<footer>\n";
  for (const std::string& sentence : document.context) text += "<p>" + escaped(sentence) + "</p>\n";
  if (document.has_overheads) text += "<p>" + escaped(overhead_legend) + "</p>\n";
  return text + "</footer>\n</html>\n";
}

}  // namespace tare::report
