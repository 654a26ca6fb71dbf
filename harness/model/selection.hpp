// Which cases the user asked for, with --filter, --axis, --profile and --shard.
#pragma once

#include "model/pattern.hpp"
#include "model/renames.hpp"
#include "model/rules.hpp"
#include "model/run.hpp"
#include "protocol/messages.hpp"

namespace tare {

struct AxesOnOffer {
  void add(const protocol::Catalog& catalog);
  void add(const CaseInfo& info);

  std::map<std::string, std::set<AxisValue>> values;
  std::set<std::string> sizes;  ///< These take any whole number.
};

struct Selection {
  Pattern filter;
  /// The values of each axis, as typed. An axis says nothing about the families that lack it.
  std::map<std::string, std::vector<std::string>> axes;
  bool nightly = false;
  bool cold = false;  ///< The cases are timed with cold caches, and are named so.
  Shard shard;
  std::vector<Rule> rules;  ///< For the references that they name.
  Renames renames;          ///< Cases are chosen, paired and reported by their present names.

  /// By the filter and the axes.
  bool admits(const CaseInfo& info) const;

  /// The axes to expand. A size that was asked for replaces the declared ones.
  std::vector<suite::Axis> chosen_axes(const std::vector<suite::Axis>& declared) const;

  /// Throws InputError for an axis or a value that is not among those on offer.
  void check_axes(const AxesOnOffer& offer) const;

  /// Throws the InputError for a selection that matches no case.
  [[noreturn]] void refuse() const;
};

std::vector<suite::Axis> with_nightly_values(std::vector<suite::Axis> axes);

}  // namespace tare
