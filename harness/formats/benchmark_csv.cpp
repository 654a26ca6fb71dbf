#include "formats/benchmark_csv.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/regex.hpp>
#include <cmath>
#include <sstream>

#include "formats/figures.hpp"

namespace tare::formats {
namespace {

using Cells = std::vector<std::string>;

/// A spreadsheet may have saved it with another separator, which is the second group.
const boost::regex& heading_form() {
  static const boost::regex form(
      "^(?:\ufeff)?(\"?name\"?([,;\t]) *\"?iterations\"?\\2 *\"?real_time\\b)");
  return form;
}

/// Nothing at the end of the text. A quoted cell may span lines.
std::optional<Cells> next_record(std::istream& text, char separator) {
  if (text.peek() == EOF) return std::nullopt;
  Cells cells(1);
  bool is_quoted = false;
  for (char letter = 0; text.get(letter) && (is_quoted || (letter != '\n' && letter != '\r'));) {
    if (letter == '"' && !(is_quoted && text.peek() == '"')) {
      is_quoted = !is_quoted;
    } else if (letter == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
      if (letter == '"') text.ignore();
    }
  }
  for (std::string& cell : cells) boost::trim(cell);
  return cells;
}

/// The lines above the heading are those that the console shows.
void read_context(const std::string& text, BenchmarkRows& file) {
  static const boost::regex facts(
      R"(^(\d{4}-\d\d-\d\d[T ][\d:+-]+)|^Run on \((\d+) X|^ +L\d \w+ (\d+) ?K|^([\w-]+): (.*?)\r?$)",
      boost::regex::no_mod_s);
  for (boost::sregex_iterator fact(text.begin(), text.end(), facts), end; fact != end; ++fact) {
    if (fact->length(1) != 0) file.context["date"] = fact->str(1);
    if (fact->length(2) != 0) file.context["num_cpus"] = fact->str(2);
    if (fact->length(3) != 0) file.cache_bytes.push_back(1024 * number_in(fact->str(3)));
    if (fact->length(4) != 0) file.context[fact->str(4)] = fact->str(5);
  }
}

}  // namespace

bool is_benchmark_csv(std::string_view text) {
  const std::string_view start = text.substr(0, 1 << 16);
  return !start.starts_with('{') && boost::regex_search(start.begin(), start.end(), heading_form());
}

BenchmarkRows parse_benchmark_csv(const std::string& text, const std::string& source,
                                  const std::string& metric) {
  boost::smatch heading;
  boost::regex_search(text, heading, heading_form());
  const char separator = *heading[2].first;
  BenchmarkRows file;
  read_context(heading.prefix(), file);
  std::istringstream records(text);
  records.seekg(heading.position(1));
  const Cells titles = next_record(records, separator).value();
  const auto word = [&](const std::string& cell) -> std::string_view {
    return *file.words.insert(cell).first;
  };
  for (auto start = records.tellg(); auto cells = next_record(records, separator);
       start = records.tellg()) {
    const auto refuse = [&](const std::string& problem) {
      throw InputError(fmt::format("{}, line {}: {}", source,
                                   1 + std::count(text.begin(), text.begin() + start, '\n'),
                                   problem));
    };
    if (std::ranges::all_of(*cells, &std::string::empty) || *cells == titles) continue;
    // The row of a failed case has no counters.
    if (cells->size() < std::min<std::size_t>(titles.size(), 10) || cells->size() > titles.size())
      refuse("the row does not fit the heading; it is cut off, or the program printed into it");
    BenchmarkRow row;
    row.name = cells->front();
    row.is_fit = cells->at(1).empty() && !cells->at(2).empty();
    for (std::size_t k = 2; k != cells->size(); ++k) {
      const std::string& title = titles[k];
      std::string& cell = cells->at(k);
      if (cell.empty()) continue;
      if (title == "time_unit" || title == "label" || title == "error_message") {
        (title == "label"       ? row.label
         : title == "time_unit" ? row.time_unit
                                : row.message) = word(cell);
      } else if (title == "error_occurred") {
        row.outcome = boost::iequals(cell, "true") ? Outcome::failed : Outcome::skipped;
      } else {
        if (separator == ';' && cell.find('.') == std::string::npos)
          std::ranges::replace(cell, ',', '.');
        const double value = number_in(cell);
        if (std::isnan(value) && !boost::iends_with(cell, "nan"))
          refuse(fmt::format("its {} is '{:.40}', which is no plain number", title, cell));
        const bool is_clock = title == "real_time" || title == "cpu_time";
        if (title == metric) row.value = value;
        if (title != metric && is_clock) row.other_clock = value;
        if (!is_clock && std::isfinite(value)) row.counters.emplace_back(title, value);
      }
    }
    // In an aggregate, this column counts the repetitions.
    row.repetitions = number_in(cells->at(1));
    const bool follows_deviation = !file.rows.empty() && file.rows.back().name.ends_with("_stddev");
    if (!(follows_deviation && row.name.ends_with("_cv"))) file.rows.push_back(std::move(row));
  }
  return file;
}

}  // namespace tare::formats
