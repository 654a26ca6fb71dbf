#include "model/renames.hpp"

#include "model/parameters.hpp"

namespace tare {
namespace {

/// Beyond so many pairs of names, none is suggested.
constexpr std::size_t most_pairs = 1'000'000;

bool starts_with_parts(const std::string& name, const std::string& parts) {
  return name.starts_with(parts) && (name.size() == parts.size() || name[parts.size()] == '/');
}

/// The share of the longer name that the two have in common at their starts and their ends.
double likeness(const CaseInfo& one, const CaseInfo& other) {
  if (one.suite != other.suite) return 0;
  const std::string& a = one.name;
  const std::string& b = other.name;
  const auto [rest_of_a, rest_of_b] = std::ranges::mismatch(a, b);
  const auto ends = std::mismatch(a.rbegin(), std::reverse_iterator(rest_of_a), b.rbegin(),
                                  std::reverse_iterator(rest_of_b));
  const auto common = (rest_of_a - a.begin()) + (ends.first - a.rbegin());
  return static_cast<double>(common) /
         static_cast<double>(std::max({a.size(), b.size(), std::size_t{1}}));
}

const CaseInfo& most_like(const CaseInfo& one, const std::vector<CaseInfo>& others) {
  return *std::ranges::max_element(others, {}, [&](auto& other) { return likeness(one, other); });
}

/// Drops the last parts that both names share, as far as no kept case starts with what is left.
Rename widest_entry(const CaseInfo& old, const CaseInfo& now, const std::vector<CaseInfo>& kept) {
  Rename entry{old.name, now.name};
  while (true) {
    const std::size_t from = entry.from.rfind('/');
    const std::size_t to = entry.to.rfind('/');
    if (from == std::string::npos || to == std::string::npos ||
        entry.from.substr(from) != entry.to.substr(to))
      return entry;
    const Rename wider{entry.from.substr(0, from), entry.to.substr(0, to)};
    const auto is_taken_in = [&](auto& other) { return starts_with_parts(other.name, wider.from); };
    if (std::ranges::any_of(kept, is_taken_in)) return entry;
    entry = wider;
  }
}

}  // namespace

std::string Renames::present_name(const std::string& suite, std::string name,
                                  const std::function<bool(const std::string&)>& is_taken) const {
  for (const auto& [from, to, only_suite, is_whole] : entries) {
    if (only_suite.value_or(suite) != suite ||
        !(is_whole ? name == from : starts_with_parts(name, from)))
      continue;
    std::string next = to + name.substr(from.size());
    if (!is_taken(next)) name = std::move(next);
  }
  return name;
}

void Renames::apply(std::vector<Case>& cases) const {
  if (entries.empty()) return;
  std::set<std::pair<std::string, std::string>> taken;
  for (const Case& item : cases) taken.insert(item.info.identity());
  for (Case& item : cases) {
    const auto is_taken = [&](const std::string& name) {
      return taken.contains({item.info.suite, name});
    };
    rename(item.info, present_name(item.info.suite, item.info.name, is_taken));
    taken.insert(item.info.identity());
  }
}

std::string without_settings(const std::string& name) {
  constexpr std::array settings = {"min_time:", "min_warmup_time:", "iterations:", "repeats:"};
  std::string_view rest = name;
  std::string kept;
  for (std::size_t slash = 0; (slash = rest.rfind('/')) != std::string::npos;
       rest = rest.substr(0, slash)) {
    const std::string_view part = rest.substr(slash + 1);
    if (part == "real_time" || part == "process_time" || part == "threads:1" ||
        std::ranges::any_of(settings, [&](const char* start) { return part.starts_with(start); }))
      continue;
    if (part != "manual_time" && !part.starts_with("threads:")) break;
    kept.insert(0, rest.substr(slash));
  }
  return std::string(rest) + kept;
}

bool differ_in_settings(const std::string& one, const std::string& other) {
  // This may be an argument's name too, and then another value is other work.
  const auto iterations = [](const std::string& name) {
    const std::size_t start = std::min(name.find("/iterations:"), name.size());
    return name.substr(start, name.find('/', start + 1) - start);
  };
  return without_settings(one) == without_settings(other) &&
         (iterations(one).empty() || iterations(other).empty() ||
          iterations(one) == iterations(other));
}

void Renames::join_settings(const std::set<std::string>& before, const std::set<std::string>& now) {
  std::map<std::string, std::array<std::vector<std::string>, 2>> lost_and_gained;
  for (const std::string& name : before) {
    if (!now.contains(name)) lost_and_gained[without_settings(name)][0].push_back(name);
  }
  for (const std::string& name : now) {
    if (!before.contains(name)) lost_and_gained[without_settings(name)][1].push_back(name);
  }
  for (const auto& [bare, names] : lost_and_gained) {
    const auto& [lost, gained] = names;
    if (lost.size() == 1 && gained.size() == 1 && differ_in_settings(lost[0], gained[0]))
      entries.push_back({.from = lost[0], .to = gained[0], .is_whole = true});
  }
}

std::set<std::string> flat_names_of(const std::vector<Case>& cases) {
  std::set<std::string> names;
  for (const Case& item : cases) {
    if (item.info.is_flat()) names.insert(item.info.name);
  }
  return names;
}

void rename(CaseInfo& info, std::string name) {
  const std::string after_family = info.name.substr(std::min(info.family.size(), info.name.size()));
  if (!info.family.empty() && name.ends_with(after_family))
    info.family = name.substr(0, name.size() - after_family.size());
  info.name = std::move(name);
  read_parameters(info);
}

std::vector<Rename> likely_renames(const std::vector<CaseInfo>& lost,
                                   const std::vector<CaseInfo>& gained,
                                   const std::vector<CaseInfo>& kept) {
  std::vector<Rename> entries;
  if (gained.empty() || lost.size() * gained.size() > most_pairs) return entries;
  for (const CaseInfo& old : lost) {
    const auto covers_it = [&](auto& entry) { return starts_with_parts(old.name, entry.from); };
    const CaseInfo& now = most_like(old, gained);
    if (likeness(old, now) >= 0.5 && most_like(now, lost).name == old.name &&
        std::ranges::none_of(entries, covers_it))
      entries.push_back(widest_entry(old, now, kept));
  }
  return entries;
}

}  // namespace tare
