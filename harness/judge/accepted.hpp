#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/pattern.hpp"

namespace tare::judge {

/// An entry of accepted.json: an intended slowdown, an intended removal, or both.
struct Acceptance {
  std::optional<std::string> suite;
  Pattern pattern;
  std::optional<double> ratio;
  bool removed = false;
  std::string reason;

  bool covers(const Case& item) const;
  bool operator==(const Acceptance& other) const;
};

/// Throws InputError.
std::vector<Acceptance> read_accepted(const std::filesystem::path& file);

/// The last entry that covers the case's slowdown, or its removal. Null if there is none.
const Acceptance* accepted_slowdown(const std::vector<Acceptance>& entries, const Case& item);
const Acceptance* accepted_removal(const std::vector<Acceptance>& entries, const Case& item);

}  // namespace tare::judge
