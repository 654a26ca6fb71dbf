// What a report's page and a history's site are both made of.
#pragma once

#include "report/document.hpp"

namespace tare::report {

/// Any text, as HTML that shows it.
std::string escaped(std::string_view text);

/// Up to the counts under the title. `allowed` is what the page may load or run, in the words of a
/// Content-Security-Policy.
std::string page_start(const Document& document, std::string_view allowed);

/// The first rows of an urgent section stand open, and the others open with a click.
std::string html_section(const Section& section);

/// The footer, with the document's context.
std::string page_end(const Document& document);

std::string html_flames(const std::vector<Flame>& flames);

}  // namespace tare::report
