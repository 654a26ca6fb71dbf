// A document as Markdown for GitHub. A user's text stays text, and the whole fits into a comment.
#include <fmt/ranges.h>

#include <cctype>

#include "report/document.hpp"
#include "report/one_cause.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

/// GitHub takes 65,536 characters for a comment, and whoever posts it may add some.
constexpr std::size_t most_bytes = 55'000;
constexpr std::size_t most_open_rows = 10;
constexpr std::size_t most_reasons = 5;
constexpr std::size_t most_context = 8;

/// Only in a code span does GitHub make nothing of `@name`, `#12`, `$x$`, `:smile:` or an address;
/// a backslash does not stop these.
std::string code_span(std::string_view text, bool in_table) {
  std::string inside;
  std::size_t fence = 1;
  std::size_t ticks = 0;
  for (const char letter : text) {
    ticks = letter == '`' ? ticks + 1 : 0;
    fence = std::max(fence, ticks + 1);
    if (letter == '|' && in_table) {
      // Parsers differ on a backslash before an escaped bar.
      if (inside.ends_with('\\')) inside += "x5c";
      inside += '\\';
    }
    inside += letter;
  }
  return fmt::format("{0}{1}{2}{1}{0}", std::string(fence, '`'),
                     fence > 1 || inside.empty() ? " " : "", inside);
}

/// A word of letters, a figure or a model's name such as H100, with ordinary punctuation around it.
bool is_plain(std::string_view word) {
  if (word == ".." || word == "->") return true;
  const std::size_t first = word.find_first_not_of('(');
  const std::size_t last = word.find_last_not_of(").,:;");
  if (first == std::string_view::npos || last == std::string_view::npos) return false;
  word = word.substr(first, last + 1 - first);
  const auto is_letter = [](unsigned char c) { return std::isalpha(c) != 0; };
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  const auto made_of = [&](auto is, std::string_view others) {
    return std::ranges::any_of(word, is) && std::ranges::all_of(word, [&](char c) {
             return is(c) || others.find(c) != std::string_view::npos;
           });
  };
  // Seven letters and digits could be a commit, which GitHub would link.
  const auto is_either = [](unsigned char c) { return std::isalnum(c) != 0; };
  return made_of(is_letter, "'-") || made_of(is_digit, "+-.,%x") ||
         (word.size() < 7 && made_of(is_either, ""));
}

/// A sentence that may hold a user's text. Every word that is not plain is set as code.
std::string prose(std::string_view sentence, bool in_table, std::size_t most = 300) {
  const std::string text = clipped(sentence, most);
  std::vector<std::string> parts;
  std::string code;
  const auto open_brackets = [&] {
    return std::ranges::count(code, '(') - std::ranges::count(code, ')');
  };
  const auto end_code = [&] {
    if (code.empty()) return;
    // The sentence's own punctuation stays outside.
    const std::size_t end =
        std::max<std::size_t>(code.find_last_not_of(open_brackets() < 0 ? ".,;:)" : ".,;:") + 1, 1);
    parts.push_back(code_span(code.substr(0, end), in_table) + code.substr(end));
    code.clear();
  };
  for (std::size_t begin = 0; (begin = text.find_first_not_of(' ', begin)) != std::string::npos;) {
    const std::string word = text.substr(begin, text.find(' ', begin) - begin);
    begin += word.size();
    if (is_plain(word) && open_brackets() <= 0) {
      end_code();
      parts.push_back(word);
    } else {
      code += (code.empty() ? "" : " ") + word;
    }
  }
  end_code();
  return fmt::format("{}", fmt::join(parts, " "));
}

std::string markdown_row(const Line& line, const std::vector<Column>& columns, bool with_reasons) {
  const bool is_sentence = line.folded || !line.parts.empty();
  std::string row =
      "| " + (is_sentence ? prose(line.name, true) : code_span(clipped(line.name, 200), true));
  if (!line.where.empty()) row += ", " + prose(line.where, true, 200);
  if (!line.parts.empty()) row += "<br>" + prose(parts_in_words(line, most_reasons), true);
  if (!is_sentence && line.cases > 1) row += fmt::format(" ({} cases)", line.cases);
  for (const Column& column : columns) {
    const std::string cell = prose(line.*column.cell, true, 60);
    row += column.cell == &Line::change && !cell.empty() ? " | **" + cell + "**" : " | " + cell;
  }
  if (with_reasons) {
    std::vector<std::string> reasons = reasons_of(line);
    reasons.resize(std::min(reasons.size(), most_reasons));
    for (std::string& reason : reasons) reason = prose(reason, true);
    row += fmt::format(" | {}", fmt::join(reasons, "<br>"));
  }
  return row + " |\n";
}

std::string collapsed(const std::string& summary, const std::string& text) {
  return fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n\n", summary, text);
}

/// As many rows as fit into `room` bytes.
std::string markdown_section(const Section& section, std::size_t room) {
  const std::vector<Line>& lines = section.lines;
  const std::vector<Column> columns = columns_of(lines);
  const bool with_reasons =
      std::ranges::any_of(lines, [](const Line& line) { return !reasons_of(line).empty(); });
  std::string heading = "| Case |";
  std::string rule = "|---|";
  for (const Column& column : columns) {
    heading += fmt::format(" {} |", column.heading);
    rule += "--:|";
  }
  heading += with_reasons ? " Why |\n" + rule + "---|\n" : "\n" + rule + "\n";

  std::string first;
  std::string further;
  std::size_t shown = 0;
  for (; shown != lines.size(); ++shown) {
    const std::string row = markdown_row(lines[shown], columns, with_reasons);
    if (first.size() + further.size() + row.size() > room) break;
    (shown < most_open_rows || !section.urgent ? first : further) += row;
  }
  const std::string left_out =
      shown == lines.size()
          ? ""
          : fmt::format("\nAnd {} more, in `index.html`.\n", lines.size() - shown);
  if (!section.urgent) return collapsed(section.title, heading + first + left_out);
  std::string text = fmt::format("**{}**", prose(section.title, false));
  if (!section.link.empty()) text += fmt::format(" ([commit]({}))", percent_encoded(section.link));
  if (!section.summary.empty()) text += "  \n" + prose(section.summary, false, 400);
  text += "\n\n" + heading + first;
  if (further.empty()) return text + left_out + "\n";
  return text + "\n" +
         collapsed(fmt::format("{} more", lines.size() - most_open_rows),
                   heading + further + left_out);
}

std::string link_to(const Plot& plot, std::string_view base) {
  std::string address = percent_encoded(base);
  if (!address.empty() && !address.ends_with('/')) address += '/';
  return fmt::format("[{}]({}{})", plot.title, address, plot.file);
}

/// The first sentences. Should there be many, the last stays too: it may say why there are no
/// plots.
std::string context_of(const Document& document) {
  std::vector<std::string> sentences = document.context;
  if (sentences.size() > most_context) {
    sentences[most_context - 2] = "(More in index.html.)";
    sentences.erase(sentences.begin() + most_context - 1, sentences.end() - 1);
  }
  for (std::string& sentence : sentences) sentence = prose(sentence, false, 400);
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace

std::string markdown(const Document& document, const std::string& image_base) {
  const char* const sign = document.mood == Mood::well  ? "✅"
                           : document.mood == Mood::bad ? "❌"
                                                        : "⚠️";
  std::string text = fmt::format("### {} tare: {}\n", sign, prose(document.title, false));
  const std::string counts = prose(document.counts, false, 1000);
  std::vector<std::string> links;
  links.reserve(document.plots.size());
  for (const Plot& plot : document.plots) links.push_back(link_to(plot, image_base));
  if (document.brief) {
    return text + fmt::format("{}  \n{}{}{}\n", counts, context_of(document),
                              links.empty() ? "" : " Plots: ", fmt::join(links, ", "));
  }

  std::string plots = links.empty() ? "" : "!" + links.front() + "\n\n";
  if (links.size() > 1) {
    plots += collapsed("More plots",
                       fmt::format("!{}\n", fmt::join(links.begin() + 1, links.end(), "\n\n!")));
  }
  const std::string ending = fmt::format("{}  \n{}\n", counts, context_of(document));
  // Each section has an even share of the room, and may use what those before it left.
  constexpr std::size_t frame = 500;
  std::size_t used = text.size() + plots.size() + ending.size();
  std::size_t remaining = document.sections.size();
  std::string urgent;
  std::string other;
  for (const Section& section : document.sections) {
    const std::size_t share = (most_bytes - std::min(used, most_bytes)) / remaining--;
    const std::string part = markdown_section(section, share - std::min(share, frame));
    (section.urgent ? urgent : other) += part;
    used += part.size();
  }
  return text + "\n" + urgent + plots + other + ending;
}

}  // namespace tare::report
