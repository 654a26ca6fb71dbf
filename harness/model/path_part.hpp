// The part of a file's path that names its machine class, as --class-path chooses it.
#pragma once

#include <filesystem>
#include <optional>

#include "model/pattern.hpp"

namespace tare {

class PathPart {
 public:
  /// A whole number counts the folders of the path: from 1 at its start, or from -1 at its end.
  /// Anything else is a pattern, whose first group or else whole match is the part. Throws
  /// InputError.
  explicit PathPart(const std::string& text);

  /// `within` is the path from the folder that the user gave, which is where the count from 1
  /// starts. Empty if the path has no such part.
  std::string of(const std::filesystem::path& file, const std::filesystem::path& within) const;
  const std::string& text() const { return pattern_.text(); }

 private:
  Pattern pattern_;
  std::optional<int> folder_;
};

}  // namespace tare
