// What a repository says about its cases: the rules of budgets.json, the entries of accepted.json
// and the stored baselines. `formats` reads them, and `judge` applies them.
#pragma once

#include <filesystem>
#include <set>

#include "model/case.hpp"
#include "model/pattern.hpp"

namespace tare {

/// The cases that a rule or an acceptance is about.
struct Scope {
  std::optional<std::string> suite;
  Pattern pattern = {};

  bool covers(const CaseInfo& info) const {
    return (!suite || *suite == info.suite) && pattern.matches(info.name);
  }
};

/// What budgets.json says about one case.
struct Terms {
  Limits limits;
  std::optional<double> threshold;  ///< 0.1 for 10%.
  std::optional<double> paired_threshold;
  bool provisional = false;
  /// Set if other machine classes have an overhead budget of their own for the case, and this class
  /// has none: the lowest of theirs. It gates nothing here.
  std::optional<double> overhead_elsewhere;
  Counts memory_thresholds = {};  ///< By the name of the amount.
};

struct Rule {
  Scope scope;
  std::optional<bool> starred = {};
  /// The classes on which it gates, or none for all. A field that is empty stands for any value.
  std::vector<MachineClass> machines = {};
  Terms terms = {};
  std::string reference = {};  ///< In place of what the pattern matches, it gives that case's name.
  std::set<std::string> named = {};  ///< The terms that it sets, or lifts with null.
};

/// An intended slowdown, an intended removal, or both.
struct Acceptance {
  Scope scope;
  std::optional<double> ratio = {};  ///< With one, a count that has no limit may rise freely.
  Counts limits = {};
  bool removed = false;
  std::string reason = {};
  std::string id = {};  ///< A checksum of the rest, by which a base or a baseline knows it.
};

/// The stored cases of one suite on one machine class.
struct Baseline {
  std::filesystem::path file;
  std::string suite;
  MachineClass machine;
  std::map<std::string, Case> cases = {};
};

/// What an update does to one entry of a baseline.
struct Edit {
  std::optional<Case> before;
  std::optional<Case> after;
};

}  // namespace tare
