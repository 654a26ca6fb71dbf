#include "report/digest.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "report/one_cause.hpp"
#include "report/words.hpp"

namespace tare::report {
namespace {

using Value = std::optional<double>;

/// The span of one quantity over a group: "1.00" or "0.98 .. 1.02".
template <class Get, class Format>
std::string span(const Group& group, const Get& get, const Format& format) {
  std::set<double> values;
  for (const Case* item : group.cases) {
    if (const Value value = get(*item)) values.insert(*value);
  }
  if (values.empty()) return "";
  return range(format(*values.begin()), format(*values.rbegin()));
}

Value value_of(const std::optional<Estimate>& figure) {
  return figure ? Value(figure->value) : Value();
}
Value time_of(const Case& item) { return value_of(item.head.time); }
/// Beside a change in the overhead, the base's time would only show how the machine has changed.
Value base_time_of(const Case& item) {
  const auto& change = item.assessment.change;
  return item.base && !(change && change->basis == Basis::overhead) ? value_of(item.base->time)
                                                                    : Value();
}
Value host_time_of(const Case& item) { return value_of(item.head.host.time); }
Value base_host_time_of(const Case& item) {
  return item.base ? value_of(item.base->host.time) : Value();
}
Value overhead_of(const Case& item) { return value_of(item.head.overhead); }
Value change_of(const Case& item) {
  return item.assessment.change ? Value(item.assessment.change->ratio.value) : Value();
}
Value budget_of(const Case& item) {
  return item.assessment.budget.value_or(Budget()).limits.overhead;
}
Value share_of(const Case& item) {
  return item.head.bandwidth ? item.head.bandwidth->share_of_peak : Value();
}
Value rate_of(const Case& item) {
  return item.head.bandwidth ? Value(item.head.bandwidth->gigabytes_per_second) : Value();
}
Value gigaflops_of(const Case& item) { return item.head.gigaflops; }
Value speed_up_of(const Case& item) { return item.head.speed_up; }

/// With its unit, if the program declared one.
std::string counter_value(const Observation& seen, const std::string& name) {
  const double value = seen.counters.at(name);
  const auto details = seen.counter_details.find(name);
  const std::string unit = details == seen.counter_details.end() ? "" : details->second.unit;
  if (unit == "ns" && value >= 0) return duration(value);
  if (unit == "bytes" && value >= 0) return in_bytes(value);
  return with_prefix(value) + (unit.empty() ? "" : " ") + unit;
}

/// A rate's change is that of the time, so only other counters show the base's value too.
std::string counters_of(const Case& item, const Metric& metric) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : item.head.counters) {
    const std::string now = counter_value(item.head, name);
    const bool has_base = item.base && item.base->counters.contains(name);
    const std::string before = has_base ? counter_value(*item.base, name) : now;
    if (name == metric.name) continue;
    if (name == "bytes_per_second" || name == "items_per_second") {
      parts.push_back(now + (name[0] == 'b' ? " bytes/s" : " items/s"));
    } else {
      parts.push_back(name + " " + (before == now ? now : from_to(before, now)));
    }
  }
  if (!item.head.label.empty()) parts.push_back(item.head.label);
  return fmt::format("{:.200}", fmt::format("{}", fmt::join(parts, ", ")));
}

bool is_about_budget(const Case& item) {
  return item.head.overhead &&
         (item.verdict() == Verdict::over_budget ||
          (item.verdict() == Verdict::inconclusive && item.has_note(NoteCode::budget_undecided)));
}

std::string interval_of(const Case& item) {
  if (is_about_budget(item))
    return range(figure(item.head.overhead->low), figure(item.head.overhead->high));
  const Estimate ratio = item.assessment.change.value_or(Change()).ratio;
  return ratio.low == ratio.high ? ""
                                 : range(percent_change(ratio.low), percent_change(ratio.high));
}

/// Of the improved, the one that moved most is the worst.
double severity(const Case& item) {
  const double ratio = change_of(item).value_or(overhead_of(item).value_or(1));
  return item.verdict() == Verdict::improved ? 1 / ratio : ratio;
}

const Case& worst(const Group& group) {
  return *std::ranges::max(group.cases, {}, [](const Case* item) { return severity(*item); });
}

/// Time may have run out before the worst was explained, so any case's causes speak for its group.
Notes notes_of(const Group& group) {
  const auto is_cause = [](const Note& note) { return note.is(cause); };
  Notes notes = worst(group).notes();
  std::erase_if(notes, [](const Note& note) { return note.is(hidden); });
  for (const Case* item : group.cases) {
    if (std::ranges::any_of(notes, is_cause)) break;
    std::ranges::copy_if(item->notes(), std::back_inserter(notes), is_cause);
  }
  return notes;
}

/// Where many rows would all say one thing: what to call each case, and that thing.
std::optional<std::pair<std::string, Note>> fold(const Case& item, bool every_case) {
  const auto folding = [](const Note& note) { return note.is(folds); };
  if (std::ranges::any_of(item.notes(), folding)) return {{"case", item.notes().front()}};
  if (every_case || is_singled_out(item)) return std::nullopt;
  const Verdict verdict = item.verdict().value();
  if (item.has_note(NoteCode::few_runs)) return {{"case", item.notes().back()}};
  // Skipping is how nvbench leaves out the points of its axes that make no sense.
  if (item.info.machine.is_from_nvbench() && item.has_note(NoteCode::skip))
    return {{"case", item.notes().front()}};
  if (item.info.kernel && !needs_attention(verdict) && item.notes().empty()) {
    return {{"compiled kernel", {}}};
  }
  const auto is_cause = [](const Note& note) { return note.is(cause); };
  if (item.was_screened()) return {{"untouched case", {}}};
  if (verdict == Verdict::not_slower && std::ranges::none_of(item.notes(), is_cause))
    return {{"case", {}}};
  if (!item.info.reference || item.info.alone) return std::nullopt;
  const bool hurried = verdict == Verdict::inconclusive && !looks_slower(item) &&
                       item.has_note(NoteCode::few_samples);
  if (verdict == Verdict::fresh || verdict == Verdict::unchanged || hurried) {
    return {{"reference", {}}};
  }
  if (verdict != Verdict::inconclusive || !item.has_note(NoteCode::time_not_gated))
    return std::nullopt;
  return {{"reference",
           {NoteCode::time_not_gated,
            "absolute times moved, as they do on a shared machine (--gate-time gates them)"}}};
}

/// Says so if some cases have no budget, whose overhead could otherwise seem to be over it.
std::string budgets_of(const Group& group) {
  std::size_t limited = 0;
  bool provisional = false;
  for (const Case* item : group.cases) {
    if (!budget_of(*item)) continue;
    ++limited;
    provisional = provisional || item->assessment.budget.value().provisional;
  }
  std::string text = span(group, budget_of, figure);
  if (limited != 0 && limited != group.cases.size())
    text += fmt::format(" in {} of {}", limited, group.cases.size());
  return provisional ? text + " (provisional)" : text;
}

Line line_of(const Group& group, const Metric& metric, bool every_case) {
  const Case& item = worst(group);
  Line line;
  line.verdict = item.verdict().value();
  line.cases = group.cases.size();
  line.severity = severity(item);
  line.singled_out = is_singled_out(item);
  line.notes = notes_of(group);
  const bool pointed = needs_attention(line.verdict) || line.singled_out;
  const std::string& variant = item.info.variant;
  const bool by_name =
      every_case || (line.cases == 1 && (pointed || line.has_cause() || variant.empty()));
  line.name =
      (by_name ? item.info.name : item.info.family + (variant.empty() ? "" : " ") + variant) +
      (item.info.starred ? "*" : "");
  if (!by_name) line.where = group.where;
  if (!by_name && (needs_attention(line.verdict) || line.has_cause())) line.worst = item.info.name;
  if (!group.parts.empty()) name_by_cause(group, item, line);

  const auto amount = [&](double value) { return in_unit_of(metric, value); };
  line.before = span(group, base_time_of, amount);
  (metric.is_time() ? line.time : line.value) = span(group, time_of, amount);
  line.host = span(group, host_time_of, duration);
  if (const std::string before = span(group, base_host_time_of, duration);
      !before.empty() && !line.host.empty() && line.cases == 1)
    line.host = from_to(before, line.host);
  line.overhead = span(group, overhead_of, figure);
  line.budget = budgets_of(group);
  line.change = span(group, change_of, percent_change);
  if (!line.change.empty() && !across_zero(item).empty()) line.change = across_zero(item);
  if (item.assessment.change && item.assessment.change->on_host) line.change += " on the host";
  if (line.cases == 1) line.counters = counters_of(item, metric);
  line.budget_at_stake = is_about_budget(item);
  line.suspect =
      std::ranges::any_of(group.cases, [](const Case* each) { return looks_slower(*each); });
  line.interval = interval_of(item);
  line.speed_up = span(group, speed_up_of, figure);
  line.gigaflops = span(group, gigaflops_of, figure);
  line.rate = span(group, rate_of, figure);
  line.share =
      span(group, share_of, [](double part) { return fmt::format("{:.0f}%", part * 100); });
  return line;
}

/// A variant without a star or a budget is slow on purpose, and would hide those that matter. So it
/// is the worst only where the family has no others.
Line family_line(const Group& family) {
  const Case& item = *std::ranges::max(family.cases, {}, [](const Case* each) {
    return std::tuple(budget_of(*each).has_value(), each->info.starred, overhead_of(*each));
  });
  Line line;
  line.verdict = item.verdict().value();
  line.cases = family.cases.size();
  line.name = item.info.family + (item.info.starred ? "*" : "");
  line.overhead = figure(item.head.overhead.value().value);
  line.budget = budgets_of({{&item}, ""});
  return line;
}

/// A line for each of the `families`, and then the lines of the other `groups`.
std::vector<Line> lines_of(const std::vector<Group>& families, const std::vector<Group>& groups,
                           const Run& run, bool every_case) {
  const bool several_suites = !run.is_one_suite();
  const auto prefix = [&](const std::string& suite) {
    return several_suites && !suite.empty() ? suite + ": " : "";
  };

  std::vector<Line> lines;
  for (const Group& family : families)
    lines.emplace_back(family_line(family)).name.insert(0, prefix(family.cases[0]->info.suite));
  std::map<std::tuple<Verdict, std::string, std::string, std::string, NoteCode>, std::size_t>
      counts;
  for (const Group& group : groups) {
    const Case& first = *group.cases.front();
    const auto folding = fold(first, every_case);
    if (!folding) {
      lines.push_back(line_of(group, run.metric, every_case));
      lines.back().name.insert(0, prefix(first.info.suite));
      continue;
    }
    for (const Case* item : group.cases) {
      const auto [noun, note] = fold(*item, every_case).value_or(*folding);
      // A comparison may have dozens of programs, and counts their cases together.
      ++counts[{first.verdict().value(), run.base.empty() ? first.info.suite : "", noun,
                note.message, note.code}];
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
    if (message.empty() && prefix(suite).empty()) line.noun = noun;
  }
  put_in_order(lines);
  return lines;
}

}  // namespace

bool needs_attention(Verdict verdict) {
  return verdict <= Verdict::improved && verdict != Verdict::skipped;
}

bool looks_slower(const Case& item) {
  return item.verdict() == Verdict::inconclusive && item.assessment.change &&
         !item.has_note(NoteCode::time_not_gated) &&
         item.assessment.change->ratio.low > 1 + item.assessment.change->threshold;
}

void put_in_order(std::vector<Line>& lines) {
  const auto rank = [](const Line& line) {
    return !line.folded && needs_attention(line.verdict)
               ? std::tuple(false, line.verdict, -line.severity)
               : std::tuple(line.folded, Verdict::unchanged, 0.0);
  };
  std::ranges::stable_sort(lines, {}, rank);
}

std::vector<Line> digest(const Run& run, bool every_case) {
  std::vector<Group> groups;
  if (every_case) {
    for (const Case& item : run.cases) groups.push_back({{&item}, ""});
  } else {
    groups = join_by_cause(group_along_axes(run.cases));
  }
  return lines_of({}, groups, run, every_case);
}

std::vector<Line> digest_by_family(const Run& run) {
  std::vector<Case> calm;
  std::vector<Case> others;
  for (const Case& item : run.cases) {
    const bool is_calm =
        item.head.overhead && !needs_attention(item.verdict().value()) && !is_singled_out(item);
    (is_calm ? calm : others).push_back(item);
  }
  return lines_of(group_by_family(calm), group_along_axes(others), run, false);
}

}  // namespace tare::report
