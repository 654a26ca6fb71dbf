// The cases in a program's output, as the user's --cases pattern finds them line by line.
#pragma once

#include "formats/figures.hpp"
#include "model/pattern.hpp"

namespace tare::formats {

class CasePattern {
 public:
  /// It has the groups `name` and `value`, and may have `unit` and `heading`. Throws InputError, as
  /// the others do.
  explicit CasePattern(const std::string& expression);

  bool gives_value(const std::string& line) const;
  /// A heading comes before the names of the lines below it, with a slash.
  std::vector<Figure> figures_in(const std::string& output) const;
  const std::string& text() const { return pattern_.text(); }

 private:
  Pattern pattern_;
};

/// Without colours, and without what a carriage return has overwritten.
std::string as_shown(std::string line);

/// Throws the InputError for an output in which no line matches, with its first lines and a pattern
/// that may fit.
[[noreturn]] void refuse_unmatched(const std::string& output);

}  // namespace tare::formats
