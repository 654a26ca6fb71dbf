// The entries of renamed.json, by which a case keeps its baseline and its history under a new name.
#pragma once

#include <set>

#include "model/case.hpp"

namespace tare {

/// `from` is a whole name, or its start up to a slash.
struct Rename {
  std::string from;
  std::string to;
  std::optional<std::string> suite = {};
  bool is_whole = false;  ///< Only the entries that tare makes itself are.

  bool operator==(const Rename&) const = default;
};

struct Renames {
  std::vector<Rename> entries = {};  ///< Oldest first, so that one may rename another's result.

  /// The name that a case has today. `is_taken` says which names its own run or program has: an
  /// entry does not apply there if the new name is among them, since the old one is then another
  /// case.
  std::string present_name(const std::string& suite, std::string name,
                           const std::function<bool(const std::string&)>& is_taken) const;

  /// Gives the cases of one run their present names.
  void apply(std::vector<Case>& cases) const;

  /// Adds an entry for each name that went while one came that `differ_in_settings` from it.
  void join_settings(const std::set<std::string>& before, const std::set<std::string>& now);
};

/// Google Benchmark appends to a name how the case is run, as in /real_time or /min_time:2.000.
/// This keeps the suffixes that change what is timed: /manual_time, and several threads.
std::string without_settings(const std::string& name);
bool differ_in_settings(const std::string& one, const std::string& other);

/// The names of the cases that may have such suffixes.
std::set<std::string> flat_names_of(const std::vector<Case>& cases);

/// Sets the name, and the family too if that is the part which changed.
void rename(CaseInfo& info, std::string name);

/// Entries for the cases in `lost` that have a namesake in `gained`. Cases that
/// were renamed together get one entry, unless it would also take in one of the `kept`.
std::vector<Rename> likely_renames(const std::vector<CaseInfo>& lost,
                                   const std::vector<CaseInfo>& gained,
                                   const std::vector<CaseInfo>& kept);

}  // namespace tare
