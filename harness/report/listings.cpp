// The listings of cases and of baseline entries, which have no verdicts.
#include <fmt/ranges.h>

#include "report/text.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

using CaseIterator = std::vector<Case>::const_iterator;

std::string family_heading(CaseIterator first, CaseIterator last) {
  std::string text = fmt::format("{}: {}", first->info.suite, first->info.family);
  for (const auto& axis : first->info.axes) {
    std::vector<std::string> values;
    for (auto item = first; item != last; ++item) {
      for (const auto& [name, value] : item->info.axes) {
        const std::string word = suite::to_string(value);
        if (name == axis.first && std::ranges::count(values, word) == 0) {
          values.push_back(word);
        }
      }
    }
    text += fmt::format("  {}={}", axis.first, fmt::join(values, ","));
  }
  return text;
}

/// What a baseline entry holds, in a few words.
std::string stored(const std::optional<Case>& entry) {
  if (!entry) return "";
  Counts counts = entry->head.counts;
  if (entry->info.kernel) {
    return fmt::format("{} registers, stack {}, spills {}, stores {}", amount(counts["registers"]),
                       amount(counts["stack"]), amount(counts["spills"]),
                       amount(counts["widest_store"]));
  }
  const double allocations = counts["allocations"];
  return (entry->head.overhead ? figure(entry->head.overhead->value) + "x"
                               : duration(entry->head.time.value().value)) +
         (allocations == 0
              ? ""
              : fmt::format(", {:.6g} allocation{}", allocations, allocations == 1 ? "" : "s"));
}

}  // namespace

std::string case_list(const std::vector<Case>& cases) {
  std::string text;
  for (auto first = cases.begin(); first != cases.end();) {
    const auto last = std::find_if(first, cases.end(), [&](const Case& item) {
      return item.info.suite != first->info.suite || item.info.family != first->info.family;
    });
    text += printable(family_heading(first, last)) + '\n';
    for (; first != last; ++first) {
      text += fmt::format("  {}{}\n", printable(first->info.name),
                          !first->info.held_against.empty()
                              ? "  (against " + printable(first->info.held_against) + ")"
                          : first->info.is_flat() && first->info.alone ? ""
                          : first->info.reference                      ? "  (reference)"
                          : first->info.starred                        ? "  (starred)"
                                                                       : "");
    }
  }
  return text;
}

std::string baseline_table(const Baseline& baseline, const Style& style) {
  std::vector<Row> rows = {{{"case", "stored", "interval", "reason"}}};
  for (const auto& [name, entry] : baseline.cases) {
    const auto& overhead = entry.head.overhead;
    const std::string interval =
        overhead ? fmt::format("{:.3f} .. {:.3f}", overhead->low, overhead->high) : "";
    rows.push_back({{name, stored(entry), interval, entry.reason}});
  }
  return paragraph(fmt::format("{}: {}", baseline.suite, baseline.file.string()), style) +
         paragraph(describe(baseline.machine), style) + tabulate(rows, style, 0);
}

std::string edit_table(const std::vector<Edit>& edits, const Style& style) {
  std::vector<Row> rows = {{{"edit", "case", "before", "after"}}};
  for (const auto& [before, after] : edits) {
    const char* edit = !before ? "added" : !after ? "removed" : "updated";
    rows.push_back(
        {{edit, (after ? after : before).value().info.name, stored(before), stored(after)}});
  }
  return tabulate(rows, style);
}

std::string cache_listing(const std::filesystem::path& cache,
                          const std::vector<CachedBuild>& builds, std::uintmax_t limit) {
  std::vector<Row> rows = {{{"last used", "size", "folder"}}};
  double total = 0;
  for (const auto& [folder, used, bytes] : builds) {
    rows.push_back({{iso_date(used), in_bytes(static_cast<double>(bytes)), folder.filename()}});
    total += static_cast<double>(bytes);
  }
  return (builds.empty() ? "" : tabulate(rows, {})) +
         paragraph(fmt::format("{} holds {}, of {}; its limit is {}.", cache.string(),
                               counted(builds.size(), "build"), in_bytes(total),
                               in_bytes(static_cast<double>(limit))),
                   {});
}

}  // namespace tare::report
