// The table that sets several array libraries side by side.
#include <map>
#include <set>

#include "report/text.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

std::string library_cell(const std::vector<const Case*>& cases) {
  std::set<double> ratios;
  std::set<Verdict> lacking;
  for (const Case* item : cases) {
    if (item->head.overhead) {
      ratios.insert(item->head.overhead->value);
    } else {
      lacking.insert(item->verdict().value());
    }
  }
  std::string text = ratios.empty() ? "" : range(figure(*ratios.begin()), figure(*ratios.rbegin()));
  if (!lacking.empty())
    text += (text.empty() ? "" : ", some ") + std::string(name_of(*lacking.begin()));
  return text;
}

}  // namespace

std::string library_table(const Run& run, const Style& style) {
  std::map<std::string, int> holders;
  for (const Case& item : run.cases)
    holders[item.info.name] += item.info.reference || item.info.kernel ? 0 : 1;

  std::vector<Row> rows = {{{"overhead"}}};
  std::vector<std::string> suites;
  std::vector<std::string> labels;
  std::map<std::pair<std::string, std::string>, std::vector<const Case*>> cells;
  for (const Case& item : run.cases) {
    if (holders[item.info.name] < 2) continue;
    const std::string label =
        item.info.family + " " + item.info.variant + (item.info.starred ? "*" : "");
    if (std::ranges::count(suites, item.info.suite) == 0) suites.push_back(item.info.suite);
    if (std::ranges::count(labels, label) == 0) labels.push_back(label);
    cells[{label, item.info.suite}].push_back(&item);
  }
  if (labels.empty()) return "";
  rows[0].cells.insert(rows[0].cells.end(), suites.begin(), suites.end());
  for (const std::string& label : labels) {
    Row& row = rows.emplace_back(Row{{label}});
    for (const std::string& suite : suites)
      row.cells.push_back(library_cell(cells[{label, suite}]));
  }
  return '\n' + tabulate(rows, style, 0) + '\n';
}

}  // namespace tare::report
