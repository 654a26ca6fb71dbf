// The page of a history's site. Its findings read without scripts; history.js adds the search and
// the plots.
#include <span>

#include "report/history_digest.hpp"
#include "report/html_parts.hpp"

namespace tare::report {
namespace {

constexpr std::size_t most_open_findings = 5;

constexpr const char* site_style = R"(<style>
input { font: inherit; width: 100%; box-sizing: border-box; padding: .5em .7em }
#bar { position: sticky; top: 0; z-index: 1; padding: .5em 0; background: var(--page) }
#shown, figcaption, .finding p, .point { color: var(--faint); margin: .2em 0 }
.finding { margin-bottom: 1.6em } .finding h2 { overflow-wrap: anywhere }
.finding td:last-child, .finding th:last-child { min-width: 0 }
.finding .beside { display: grid; gap: 0 1.5em; grid-template-columns: minmax(0, 1fr) 24em; align-items: start }
@media (max-width: 60em) { .finding .beside { display: block } }
.finding .frame { height: 150px } .finding .words { min-width: 10em }
.family h3 { font: 600 1em ui-monospace, monospace; margin: 1.6em 0 .5em; border-bottom: 1px solid var(--rule) }
.case h4 { font: .9em ui-monospace, monospace; margin: .4em 0 0 } h3, h4 { overflow-wrap: anywhere }
.classes, .members { display: grid; gap: 1em; grid-template-columns: repeat(auto-fit, minmax(min(22em, 100%), 1fr)) }
.members { grid-template-columns: repeat(auto-fill, minmax(min(22em, 100%), 1fr)) } .wide { grid-column: 1 / -1 }
figure { margin: 0; min-width: 0; scroll-margin-top: 9em } figure:target { outline: 2px solid #e69f00; outline-offset: 4px }
figcaption, .point { font-size: .85em; overflow-wrap: anywhere } .point { min-height: 2.9em }
.frame { position: relative; height: 200px }
.regressed { color: #d55e00 } .improved { color: #009e73 }
</style>
)";

std::string finding_sections(std::span<const FindingInWords> findings) {
  std::string text;
  for (const FindingInWords& finding : findings)
    text += "<section class=\"finding\">\n" + html_section(finding.section()) + "</section>\n";
  return text;
}

std::string closed_findings(const std::string& title, std::span<const FindingInWords> findings) {
  if (findings.empty()) return "";
  return fmt::format("<details><summary>{}</summary>\n{}</details>\n", title,
                     finding_sections(findings));
}

/// JSON has `<` only inside strings. Spelt otherwise, no name can end the element.
std::string data_element(std::string_view json) {
  std::string text = R"(<script id="history" type="application/json">)";
  for (const char& letter : json) text += letter == '<' ? "\\u003c" : std::string_view(&letter, 1);
  return text + "</script>\n";
}

}  // namespace

std::string site_page(const History& history, std::string_view json,
                      const std::vector<std::string>& scripts,
                      const std::vector<std::string>& remarks) {
  const Document document = without_findings(history);
  const std::vector<FindingInWords> findings = findings_in_words(history, false);
  const std::vector<FindingInWords> of_stopped = findings_in_words(history, true);
  const std::size_t open = std::min(findings.size(), most_open_findings);

  // A browser gives a page that is opened as a file no origin, so 'self' would not do there.
  std::string page = page_start(document, "script-src 'self' file:") + site_style;
  for (const std::string& remark : remarks) page += "<p><b>" + escaped(remark) + "</b></p>\n";
  page += R"(<div id="bar" hidden><input id="search" type="search" aria-label="Search"
placeholder="Search for a case, a commit or a subject"><p id="shown" role="status"></div>
<div id="trend"></div>
<div id="findings">
)";
  if (findings.empty()) page += "<p>No case that still runs has a step or a drift.</p>\n";
  page += finding_sections(std::span(findings).first(open));
  page += closed_findings(count_findings(findings, open), std::span(findings).subspan(open));
  page += closed_findings(
      counted(of_stopped.size(), "finding") + " on machine classes that no longer run", of_stopped);
  page +=
      "</div>\n<div id=\"cases\"><noscript>The search and the plots need "
      "JavaScript.</noscript></div>\n";
  page += data_element(json);
  for (const std::string& script : scripts)
    page += fmt::format("<script defer src=\"{}\"></script>\n", script);
  return page + page_end(document);
}

}  // namespace tare::report
