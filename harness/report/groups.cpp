#include "report/groups.hpp"

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "model/parameters.hpp"

namespace tare::report {
namespace {

using Cases = std::vector<const Case*>;

Cases pointers_to(const std::vector<Case>& cases) {
  Cases pointers;
  for (const Case& item : cases) pointers.push_back(&item);
  return pointers;
}

/// Splits by a key, in order of first appearance.
template <class KeyOf>
std::vector<Cases> partition(const Cases& cases, const KeyOf& key_of) {
  std::vector<Cases> parts;
  std::map<decltype(key_of(*cases.front())), std::size_t> places;
  for (const Case* item : cases) {
    const auto [place, is_new] = places.emplace(key_of(*item), parts.size());
    if (is_new) parts.emplace_back();
    parts[place->second].push_back(item);
  }
  return parts;
}

std::set<AxisValue> values_on(const Cases& cases, std::size_t axis) {
  std::set<AxisValue> values;
  for (const Case* item : cases) values.insert(item->info.axes[axis].second);
  return values;
}

/// `axis` is empty, or ends in a space.
std::string describe(const std::string& axis, const std::set<AxisValue>& some,
                     const std::set<AxisValue>& all) {
  if (some.size() > 1 && std::holds_alternative<std::int64_t>(*some.rbegin())) {
    if (std::equal(some.rbegin(), some.rend(), all.rbegin())) {
      return fmt::format("{}{} and up", axis, suite::to_string(*some.begin()));
    }
    if (std::equal(some.begin(), some.end(), all.begin())) {
      return fmt::format("{}up to {}", axis, suite::to_string(*some.rbegin()));
    }
  }
  std::vector<std::string> words;
  words.reserve(some.size());
  for (const AxisValue& value : some) words.push_back(suite::to_string(value));
  return fmt::format("{}{}", axis, fmt::join(words, " or "));
}

/// `all` are the variant's cases of any verdict. Axes before `first_free` were split already.
void add_groups(const Cases& cases, const Cases& all, std::size_t first_free,
                std::vector<Group>& groups) {
  const Coordinates& axes = cases.front()->info.axes;
  std::vector<std::string> phrases;
  Cases covered = all;
  for (std::size_t axis = 0; axis != axes.size(); ++axis) {
    const auto some = values_on(cases, axis);
    const auto every = values_on(all, axis);
    const bool needs_name = axes.size() > 1 || !is_unnamed_axis(axes[axis].first);
    if (some != every)
      phrases.push_back(describe(needs_name ? axes[axis].first + ' ' : "", some, every));
    std::erase_if(covered,
                  [&](const Case* item) { return !some.contains(item->info.axes[axis].second); });
  }
  if (covered.size() == cases.size() || first_free == axes.size()) {
    return groups.push_back({cases, fmt::format("{}", fmt::join(phrases, ", "))});
  }
  // Values of this axis stay together if the same points of the later axes go with them.
  std::map<AxisValue, std::set<Coordinates>> companions;
  for (const Case* item : cases) {
    const auto here = item->info.axes.begin() + static_cast<std::ptrdiff_t>(first_free);
    companions[here->second].emplace(here + 1, item->info.axes.end());
  }
  const auto key = [&](const Case& item) { return companions[item.info.axes[first_free].second]; };
  for (const Cases& part : partition(cases, key)) add_groups(part, all, first_free + 1, groups);
}

}  // namespace

bool is_singled_out(const Case& item) {
  if (item.verdict() != Verdict::regressed && item.has_note(NoteCode::more_instructions))
    return true;
  return std::ranges::any_of(item.notes(), [](const Note& note) { return note.is(singles_out); });
}

std::vector<Group> join_by_cause(const std::vector<Group>& groups) {
  using Key = std::tuple<Verdict, std::string, std::string, std::string>;
  std::map<Key, std::size_t> places;
  std::vector<Group> joined;
  for (const Group& group : groups) {
    std::set<Key> causes;
    for (const Case* item : group.cases) {
      const auto& cause = item->assessment.cause;
      const Verdict verdict = item->verdict().value();
      if (cause && (verdict == Verdict::regressed || verdict == Verdict::improved))
        causes.emplace(verdict, item->info.suite, cause->function, cause->file);
    }
    const std::size_t place = causes.size() == 1
                                  ? places.emplace(*causes.begin(), joined.size()).first->second
                                  : joined.size();
    if (place == joined.size()) {
      joined.push_back(group);
      continue;
    }
    Group& whole = joined[place];
    if (whole.parts.empty()) whole = {whole.cases, "", {whole}};
    whole.parts.push_back(group);
    whole.cases.insert(whole.cases.end(), group.cases.begin(), group.cases.end());
  }
  return joined;
}

std::vector<Group> group_by_family(const std::vector<Case>& cases) {
  const auto family = [](const Case& item) { return std::pair(item.info.suite, item.info.family); };
  std::vector<Group> groups;
  for (const Cases& all : partition(pointers_to(cases), family)) groups.push_back({all, ""});
  return groups;
}

std::vector<Group> group_along_axes(const std::vector<Case>& cases) {
  const auto variant = [](const Case& item) {
    std::vector<std::string> key = {item.info.suite, item.info.family, item.info.variant};
    if (item.info.variant.empty() && item.info.axes.empty()) key.push_back(item.info.name);
    for (const auto& axis : item.info.axes) key.push_back(axis.first);
    return key;
  };
  const auto finding = [&](const Case& item) {
    const bool explained =
        !item.notes().empty() && !item.notes().front().is(cause) && !is_cleared(item.verdict());
    // Each reason for accepting a change is shown, and each count that it allows.
    std::string excuse;
    for (const Note& note : item.has_note(NoteCode::accepted) ? item.notes() : Notes()) {
      if (note.code == NoteCode::accepted || note.is(count_rose)) excuse += note.message;
    }
    return std::tuple(item.verdict(), explained ? item.notes().front().spelling() : "",
                      is_singled_out(item), excuse);
  };
  std::vector<Group> groups;
  for (const Cases& all : partition(pointers_to(cases), variant)) {
    for (const Cases& alike : partition(all, finding)) add_groups(alike, all, 0, groups);
  }
  return groups;
}

}  // namespace tare::report
