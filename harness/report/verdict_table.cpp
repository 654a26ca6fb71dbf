#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/groups.hpp"
#include "report/terminal.hpp"
#include "report/text.hpp"

namespace tare::report {
namespace {

using Value = std::optional<double>;

/// The span of one quantity over a group: "1.00" or "0.98 to 1.02".
template <class Get, class Format>
std::string span(const Group& group, const Get& get, const Format& format) {
  std::set<double> values;
  for (const Case* item : group.cases) {
    if (const Value value = get(*item)) values.insert(*value);
  }
  if (values.empty()) return "";
  const std::string low = format(*values.begin());
  const std::string high = format(*values.rbegin());
  return low == high ? low : low + " to " + high;
}

Value time_of(const Case& item) { return item.time ? Value(item.time->value) : Value(); }
Value overhead_of(const Case& item) {
  return item.overhead ? Value(item.overhead->value) : Value();
}
Value change_of(const Case& item) {
  return item.change ? Value(item.change->ratio.value) : Value();
}
Value budget_of(const Case& item) { return item.budget ? item.budget->limits.overhead : Value(); }
Value share_of(const Case& item) {
  return item.bandwidth ? item.bandwidth->share_of_peak : Value();
}
Value rate_of(const Case& item) {
  return share_of(item) ? Value(item.bandwidth.value().gigabytes_per_second) : Value();
}

std::string percent_change(double ratio) {
  if (ratio >= 2) return figure(ratio) + "x";
  const double percent = std::round((ratio - 1) * 1000) / 10;
  return percent == 0 ? "0%" : fmt::format("{:+.1f}%", percent);
}

double severity(const Case& item) {
  return change_of(item).value_or(overhead_of(item).value_or(1));
}

const Case& worst(const Group& group) {
  return **std::max_element(
      group.cases.begin(), group.cases.end(),
      [](const Case* a, const Case* b) { return severity(*a) < severity(*b); });
}

bool needs_attention(Verdict verdict) {
  return verdict <= Verdict::improved && verdict != Verdict::skipped;
}

class Table {
 public:
  Table(const Run& run, const Style& style) : style_(style), metric_(run.metric) {
    for (const Case& item : run.cases) {
      several_suites_ = several_suites_ || item.suite != run.cases.front().suite;
    }
    if (style.every_case) {
      for (const Case& item : run.cases) groups_.push_back({{&item}, ""});
    } else {
      groups_ = group_along_axes(run.cases);
    }
    std::erase_if(groups_, [&](const Group& group) { return fold(group); });
    crowded_ = !style.every_case && groups_.size() > 80;
    if (crowded_) std::erase_if(groups_, [&](const Group& group) { return fold(group); });
    const auto rank = [](const Group& group) {
      const Verdict verdict = worst(group).verdict.value();
      return needs_attention(verdict) ? std::pair(verdict, -severity(worst(group)))
                                      : std::pair(Verdict::unchanged, 0.0);
    };
    std::stable_sort(groups_.begin(), groups_.end(),
                     [&](const Group& a, const Group& b) { return rank(a) < rank(b); });
  }

  std::string text() const {
    std::vector<Row> rows = {
        {{"verdict", "case", metric_.empty() ? "time" : metric_, "overhead", "budget", "change", "GB/s", "of peak"}}};
    bool after_attention = false;
    for (const Group& group : groups_) {
      const bool attention = needs_attention(worst(group).verdict.value());
      if (std::exchange(after_attention, attention) && !attention) rows.emplace_back();
      rows.push_back(row(group));
    }
    for (const auto& [key, count] : folded_) {
      const auto& [verdict, suite, noun, detail] = key;
      Row& row = rows.emplace_back(
          Row{{std::string(name_of(verdict)), prefix(suite) + counted(count, noun)}, verdict});
      if (!detail.empty()) row.details.push_back(detail);
    }
    return tabulate(rows, style_.colour);
  }

 private:
  /// Counts, instead of listing, what would be many rows that all say one thing.
  bool fold(const Group& group) {
    const Case& item = *group.cases.front();
    const Verdict verdict = item.verdict.value();
    const bool quiet = !style_.every_case && !needs_attention(verdict) && item.notes.empty();
    const bool yardstick = !style_.every_case && item.reference && !item.alone;
    const bool hurried = verdict == Verdict::inconclusive && item.has_note("few-samples");
    for (const Case* each : group.cases) {
      if (item.has_note("no-gpu") || item.has_note("interrupted") || item.has_note("out-of-time")) {
        ++folded_[{verdict, item.suite, "case", each->notes.front().message}];
      } else if (crowded_ && verdict == Verdict::unchanged && !item.has_note("accepted") &&
                 !item.has_note("more-instructions")) {
        ++folded_[{verdict, item.suite, "other case", ""}];
      } else if (item.kernel && quiet) {
        ++folded_[{verdict, item.suite, "compiled kernel", ""}];
      } else if (yardstick &&
                 (verdict == Verdict::fresh || verdict == Verdict::unchanged || hurried)) {
        ++folded_[{verdict, item.suite, "reference", ""}];
      } else if (yardstick && verdict == Verdict::inconclusive && item.has_note("time-not-gated")) {
        ++folded_[{
            verdict, item.suite, "reference",
            "absolute times moved, as they do on a shared machine (--gate-time gates them)"}];
      } else {
        return false;
      }
    }
    return true;
  }

  std::string prefix(const std::string& suite) const { return several_suites_ ? suite + ": " : ""; }

  Row row(const Group& group) const {
    const Case& item = worst(group);
    const Verdict verdict = item.verdict.value();
    const bool by_name = style_.every_case || item.family.empty() || item.variant.empty() ||
                         (group.cases.size() == 1 && needs_attention(verdict));
    const std::string label =
        prefix(item.suite) + (by_name ? item.name : item.family + " " + item.variant) +
        (item.starred ? "*" : "") + (by_name || group.where.empty() ? "" : ", " + group.where);
    const bool provisional = item.budget && item.budget->provisional;
    Row row{
        {std::string(name_of(verdict)), label, span(group, time_of, is_time(metric_) ? duration : figure),
         span(group, overhead_of, figure),
         span(group, budget_of, figure) + (provisional ? " (provisional)" : ""),
         span(group, change_of, percent_change), span(group, rate_of, figure),
         span(group, share_of, [](double share) { return fmt::format("{:.0f}%", share * 100); })},
        verdict};
    if (!by_name && needs_attention(verdict)) {
      row.details.push_back(fmt::format("worst of {}: {}", group.cases.size(), item.name));
    }
    for (const Note& note : item.notes) {
      if (note.code != "few-samples" && note.code != "from-aggregates") row.details.push_back(note.message);
    }
    return row;
  }

  Style style_;
  std::string metric_;
  bool several_suites_ = false;
  bool crowded_ = false;  ///< Too many rows to list those that are unchanged.
  std::vector<Group> groups_;
  std::map<std::tuple<Verdict, std::string, std::string, std::string>, std::size_t> folded_;
};

}  // namespace

std::string verdict_table(const Run& run, const Style& style) {
  std::string text = Table(run, style).text() + '\n';
  const auto any = [&](auto is) { return std::any_of(run.cases.begin(), run.cases.end(), is); };
  if (any([](const Case& item) { return item.starred && item.overhead; })) {
    text += "Overhead is time over the reference's; * promises to be free.\n";
  }
  const bool unpaired = std::any_of(run.notes.begin(), run.notes.end(), [](const Note& note) { return note.code == "unpaired"; });
  if (any([](const Case& item) { return item.has_note("few-samples"); })) {
    text += unpaired ? "Some cases have too few samples for a test; use --benchmark_repetitions=10.\n"
                     : "Some cases got too few launches for an interval; allow more with --max-time.\n";
  }
  if (any([](const Case& item) { return item.has_note("from-aggregates"); })) {
    text += "Some cases were judged from aggregates, as if their repetitions were log-normal.\n";
  }
  for (const Note& note : run.notes) text += printable(note.message) + '\n';
  return text;
}

std::string summary(const Run& run, const std::string& headline, bool passed, const Style& style) {
  std::map<Verdict, std::size_t> counts;
  for (const Case& item : run.cases) ++counts[item.verdict.value()];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return fmt::format("{}: {} ({}, {:.1f} s)\n",
                     painted(headline, passed ? Verdict::unchanged : Verdict::failed, style.colour),
                     parts.empty() ? "nothing" : fmt::format("{}", fmt::join(parts, ", ")), counted(run.cases.size(), "case"),
                     run.seconds.value_or(0));
}

}  // namespace tare::report
