#include "report/digest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "report/terminal.hpp"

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

Value time_of(const Measurements& item) { return item.time ? Value(item.time->value) : Value(); }
Value base_time_of(const Case& item) { return item.base ? time_of(*item.base) : Value(); }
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

std::string plain_number(double value) { return fmt::format("{:.4g}", value); }

bool is_about_budget(const Case& item) {
  return item.overhead &&
         (item.verdict == Verdict::over_budget ||
          (item.verdict == Verdict::inconclusive && item.has_note("budget-undecided")));
}

std::string interval_of(const Case& item) {
  if (is_about_budget(item))
    return figure(item.overhead->low) + " to " + figure(item.overhead->high);
  if (!item.change || item.change->ratio.low == item.change->ratio.high) return "";
  return percent_change(item.change->ratio.low) + " to " + percent_change(item.change->ratio.high);
}

/// Of the improved, the one that moved most is the worst.
double severity(const Case& item) {
  const double ratio = change_of(item).value_or(overhead_of(item).value_or(1));
  return item.verdict == Verdict::improved ? 1 / ratio : ratio;
}

const Case& worst(const Group& group) {
  return **std::max_element(
      group.cases.begin(), group.cases.end(),
      [](const Case* a, const Case* b) { return severity(*a) < severity(*b); });
}

/// Only the worst regressions of a comparison are explained, so any case's causes speak for its
/// group.
std::vector<Note> notes_of(const Group& group) {
  static const std::set<std::string> causes = {
      "lost-vectorisation", "new-call",          "indirect-call", "new-atomic",
      "new-allocation",     "more-instructions", "same-code",     "changed-code"};
  std::vector<Note> notes = worst(group).notes;
  for (const Case* item : group.cases) {
    const auto is_cause = [](const Note& note) { return causes.contains(note.code); };
    if (std::any_of(notes.begin(), notes.end(), is_cause)) break;
    std::copy_if(item->notes.begin(), item->notes.end(), std::back_inserter(notes), is_cause);
  }
  return notes;
}

/// Where many rows would all say one thing: what to call each case, and that thing.
std::optional<std::pair<std::string, Note>> fold(const Case& item, bool every_case) {
  for (const char* code : {"no-gpu", "interrupted", "out-of-time"}) {
    if (item.has_note(code)) return {{"case", item.notes.front()}};
  }
  if (every_case || is_singled_out(item)) return std::nullopt;
  const Verdict verdict = item.verdict.value();
  if (item.has_note("few-runs")) return {{"case", item.notes.back()}};
  if (item.kernel && !needs_attention(verdict) && item.notes.empty()) {
    return {{"compiled kernel", {}}};
  }
  if (!item.reference || item.alone) return std::nullopt;
  const bool hurried =
      verdict == Verdict::inconclusive && !looks_slower(item) && item.has_note("few-samples");
  if (verdict == Verdict::fresh || verdict == Verdict::unchanged || hurried) {
    return {{"reference", {}}};
  }
  if (verdict != Verdict::inconclusive || !item.has_note("time-not-gated")) return std::nullopt;
  return {{"reference",
           {"time-not-gated",
            "absolute times moved, as they do on a shared machine (--gate-time gates them)"}}};
}

Line line_of(const Group& group, const std::string& metric, bool every_case) {
  const Case& item = worst(group);
  Line line;
  line.verdict = item.verdict.value();
  line.cases = group.cases.size();
  line.severity = severity(item);
  line.singled_out = is_singled_out(item);
  const bool pointed = needs_attention(line.verdict) || line.singled_out;
  const bool by_name = every_case || item.variant.empty() || (line.cases == 1 && pointed);
  line.name = (by_name ? item.name : item.family + " " + item.variant) + (item.starred ? "*" : "");
  if (!by_name) line.where = group.where;
  if (!by_name && needs_attention(line.verdict)) line.worst = item.name;

  const auto amount = is_time(metric) ? duration : plain_number;
  line.before = span(group, base_time_of, amount);
  (is_time(metric) ? line.time : line.value) = span(group, time_of, amount);
  line.overhead = span(group, overhead_of, figure);
  line.budget = span(group, budget_of, figure);
  if (item.budget && item.budget->provisional) line.budget += " (provisional)";
  line.change = span(group, change_of, percent_change);
  line.budget_at_stake = is_about_budget(item);
  line.suspect = std::any_of(group.cases.begin(), group.cases.end(),
                             [](const Case* each) { return looks_slower(*each); });
  line.interval = interval_of(item);
  line.rate = span(group, rate_of, figure);
  line.share =
      span(group, share_of, [](double part) { return fmt::format("{:.0f}%", part * 100); });
  line.notes = notes_of(group);
  return line;
}

}  // namespace

bool Line::has_note(std::string_view code) const {
  return std::any_of(notes.begin(), notes.end(),
                     [&](const Note& note) { return note.code == code; });
}

bool needs_attention(Verdict verdict) {
  return verdict <= Verdict::improved && verdict != Verdict::skipped;
}

bool looks_slower(const Case& item) {
  return item.verdict == Verdict::inconclusive && item.change && !item.has_note("time-not-gated") &&
         item.change->ratio.low > 1 + item.change->threshold;
}

std::string percent_change(double ratio) {
  if (ratio >= 2) return figure(ratio) + "x";
  const double percent = std::round((ratio - 1) * 1000) / 10;
  return percent == 0 ? "0%" : fmt::format("{:+.1f}%", percent);
}

void put_in_order(std::vector<Line>& lines) {
  const auto rank = [](const Line& line) {
    return !line.folded && needs_attention(line.verdict)
               ? std::tuple(false, line.verdict, -line.severity)
               : std::tuple(line.folded, Verdict::unchanged, 0.0);
  };
  std::stable_sort(lines.begin(), lines.end(),
                   [&](const Line& a, const Line& b) { return rank(a) < rank(b); });
}

void count_unchanged(std::vector<Line>& lines, std::string_view noun, std::string_view phrase) {
  Line count;
  count.folded = true;
  std::erase_if(lines, [&](const Line& line) {
    const bool counts = line.verdict == Verdict::unchanged && !line.singled_out;
    if (counts) count.cases += line.cases;
    return counts;
  });
  count.name = counted(count.cases, noun).append(phrase);
  if (count.cases != 0) lines.push_back(count);
}

std::vector<Line> digest(const Run& run, bool every_case, const Distinction& distinction) {
  std::vector<Group> groups;
  if (every_case) {
    for (const Case& item : run.cases) groups.push_back({{&item}, ""});
  } else {
    groups = group_along_axes(run.cases, distinction);
  }
  const bool several_suites =
      std::any_of(run.cases.begin(), run.cases.end(),
                  [&](const Case& item) { return item.suite != run.cases.front().suite; });
  const auto prefix = [&](const std::string& suite) { return several_suites ? suite + ": " : ""; };

  std::vector<Line> lines;
  std::map<std::tuple<Verdict, std::string, std::string, std::string, std::string>, std::size_t>
      counts;
  for (const Group& group : groups) {
    const Case& first = *group.cases.front();
    const auto folding = fold(first, every_case);
    if (!folding) {
      lines.push_back(line_of(group, run.metric, every_case));
      lines.back().name.insert(0, prefix(first.suite));
      continue;
    }
    for (const Case* item : group.cases) {
      const auto [noun, note] = fold(*item, every_case).value_or(*folding);
      ++counts[{first.verdict.value(), first.suite, noun, note.message, note.code}];
    }
  }
  for (const auto& [key, count] : counts) {
    const auto& [verdict, suite, noun, message, code] = key;
    Line& line = lines.emplace_back();
    line.verdict = verdict;
    line.cases = count;
    line.folded = true;
    line.name = prefix(suite) + counted(count, noun);
    if (!message.empty()) line.notes.push_back({code, message});
  }
  put_in_order(lines);
  return lines;
}

}  // namespace tare::report
