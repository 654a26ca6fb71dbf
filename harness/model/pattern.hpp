// The regular expressions by which options, budgets and acceptances choose cases.
#pragma once

#include <functional>
#include <optional>
#include <string>

namespace tare {

/// An ECMAScript regular expression, searched for anywhere in a case's name.
class Pattern {
 public:
  /// Matches everything.
  Pattern() = default;
  /// Throws InputError if `expression` is malformed or over 1,000 characters.
  explicit Pattern(const std::string& expression);

  /// The expression that matches just `name`.
  static std::string exactly(const std::string& name);

  /// Throws InputError if the search passes the engine's bound on its steps or its memory.
  bool matches(const std::string& name) const { return !search_ || search_(name); }
  /// What its first group matches, or else all of it. Empty if nothing matches.
  std::string part_of(const std::string& name) const {
    return search_ ? search_(name).value_or("") : "";
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  /// Keeps the engine out of every other file.
  std::function<std::optional<std::string>(const std::string&)> search_;
};

}  // namespace tare
