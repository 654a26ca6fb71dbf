// The entries of renamed.json, by which a case keeps its baseline and its history under a new name.
#pragma once

#include "model/case.hpp"

namespace tare {

/// `from` is a whole name, or its start up to a slash.
struct Rename {
  std::string from;
  std::string to;
  std::optional<std::string> suite = {};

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
};

/// Sets the name, and the family too if that is the part which changed.
void rename(CaseInfo& info, std::string name);

/// Entries for the cases in `lost` that have a namesake in `gained`. Cases that
/// were renamed together get one entry, unless it would also take in one of the `kept`.
std::vector<Rename> likely_renames(const std::vector<CaseInfo>& lost,
                                   const std::vector<CaseInfo>& gained,
                                   const std::vector<CaseInfo>& kept);

}  // namespace tare
