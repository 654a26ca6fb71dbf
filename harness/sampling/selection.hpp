#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/pattern.hpp"
#include "protocol/messages.hpp"

namespace tare::measure {

/// Which cases the user asked for. An axis says nothing about the families that lack it.
struct Selection {
  Pattern filter;
  std::map<std::string, std::vector<std::string>> axes;
  bool nightly = false;
  std::size_t shard = 1;
  std::size_t shards = 1;

  /// By the filter and the axes.
  bool admits(const Case& item) const;
};

std::vector<suite::Axis> with_nightly_values(std::vector<suite::Axis> axes);

/// The axes to expand. A size that was asked for replaces the declared ones.
std::vector<suite::Axis> chosen_axes(const std::vector<suite::Axis>& declared,
                                     const Selection& selection);

/// Throws InputError for an axis or a value that none of the catalogs has.
void check_axes(const Selection& selection, const std::vector<protocol::Catalog>& catalogs);

}  // namespace tare::measure
