#include "formats/nanobench_file.hpp"

#include <boost/algorithm/string.hpp>
#include <boost/regex.hpp>
#include <sstream>

#include "formats/printed_lines.hpp"

namespace tare::formats {
namespace {

std::string nanobench_name(const std::string& title, const std::string& name, double complexity) {
  return (title == "benchmark" ? "" : title + '/') + name +
         (complexity > 0 ? fmt::format("/{:.0f}", complexity) : "");
}

/// Its cells, what it says of the case, and the name, in which a backtick is doubled.
const boost::regex& row_form() {
  static const boost::regex form(R"(\|((?: [^|`]*\|)+) (:\w+: )?`(.*)`( \(.*\))?)");
  return form;
}

std::vector<std::string> cells_of(const std::string& text) {
  std::vector<std::string> cells;
  boost::split(cells, text, boost::is_any_of("|"));
  for (std::string& cell : cells) boost::trim(cell);
  return cells;
}

/// The heading of one table.
class Columns {
 public:
  /// The title comes after so many columns.
  Columns(const std::string& line, std::size_t count) : titles_(cells_of(line.substr(1))) {
    std::size_t end = 0;
    for (std::size_t k = 0; k != count && end != std::string::npos; ++k)
      end = line.find('|', end + 1);
    title_ = boost::trim_copy(line.substr(end + 1));
    titles_.resize(count);
  }

  /// Nothing if the table is not nanobench's.
  std::optional<NamedObservations::value_type> read(const boost::smatch& row) const {
    std::vector<std::string> cells = cells_of(row.str(1));
    cells.resize(titles_.size());
    std::vector<Figure> figures;
    double complexity = 0;
    for (std::size_t k = 0; k != titles_.size(); ++k) {
      static const boost::regex time("([pnumµ]+s|s)/.+");
      boost::smatch unit;
      if (titles_[k] == "complexityN") complexity = number_in(cells[k]);
      if (figures.empty() && boost::regex_match(titles_[k], unit, time)) {
        figures.push_back({"", number_in(cells[k]), unit.str(1)});
      } else if (titles_[k].ends_with("/s")) {
        figures.push_back({"", number_in(cells[k]), "/s"});
      }
    }
    if (figures.empty() || std::ranges::count(titles_, "err%") + std::ssize(figures) < 2)
      return std::nullopt;
    const std::string name =
        nanobench_name(title_, boost::replace_all_copy(row.str(3), "``", "`"), complexity);
    if (row.str(2) == ":boom: ")
      return {{name, {Outcome::failed, {{NoteCode::error, "nanobench gave up" + row.str(4)}}}}};
    // Both have two decimals, so the larger number is the more precise.
    Observation seen =
        run_of_figures({std::ranges::max(figures, {}, &Figure::value)}, {}, "").cases[0].head;
    seen.counters.clear();
    return {{name, seen}};
  }

 private:
  std::vector<std::string> titles_;
  std::string title_;
};

}  // namespace

NamedObservations read_nanobench(const Fields& root) {
  NamedObservations cases;
  for (const Fields& result : root.objects("results")) {
    const double scale = 1e9 / result.optional_number("batch").value_or(1);
    std::vector<double> epochs;
    if (result.has("measurements")) {
      for (const Fields& each : result.objects("measurements"))
        epochs.push_back(each.number("elapsed") * scale);
    }
    if (epochs.empty()) epochs = {result.number("median(elapsed)") * scale};
    Observation seen = observe_repetitions(epochs, {});
    if (seen.time) seen.time->value = statistics::median(epochs);
    const Json complexity = result.json().value("complexityN", Json());
    cases.emplace_back(nanobench_name(result.text_or("title", "benchmark"), result.text("name"),
                                      complexity.is_number() ? complexity.get<double>() : 0),
                       std::move(seen));
  }
  return cases;
}

bool is_nanobench_row(const std::string& line) {
  return line.starts_with("| ") && boost::regex_match(as_shown(line), row_form());
}

NamedObservations parse_nanobench_tables(const std::string& output) {
  NamedObservations cases;
  std::optional<Columns> columns;
  std::istringstream lines(output);
  for (std::string line, above; std::getline(lines, line); above = line) {
    line = as_shown(line);
    boost::smatch row;
    if (line.starts_with("|---") && above.starts_with('|')) {
      columns.emplace(above, std::ranges::count(line, '|') - 1);
    } else if (columns && boost::regex_match(line, row, row_form())) {
      if (auto found = columns->read(row)) cases.push_back(std::move(*found));
    }
  }
  return cases;
}

}  // namespace tare::formats
