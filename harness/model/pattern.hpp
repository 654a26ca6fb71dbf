#pragma once

#include <functional>
#include <string>

namespace tare::results {

/// An ECMAScript regular expression, searched for anywhere in a case's name.
class Pattern {
 public:
  /// Matches everything.
  Pattern() = default;
  /// Throws InputError if `expression` is malformed or over 1,000 characters.
  explicit Pattern(const std::string& expression);

  /// The expression that matches just `name`.
  static std::string exactly(const std::string& name);

  bool matches(const std::string& name) const { return !search_ || search_(name); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::function<bool(const std::string&)> search_;  // Keeps <regex> out of every other file.
};

}  // namespace tare::results
