// The regular expressions by which options, budgets and acceptances choose cases.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace tare {

/// An ECMAScript regular expression, searched for anywhere in a case's name.
class Pattern {
 public:
  using Texts = std::vector<std::string>;

  /// Matches everything.
  Pattern() = default;
  /// Throws InputError if `expression` is malformed or over 1,000 characters.
  explicit Pattern(const std::string& expression);

  /// The expression that matches just `name`.
  static std::string exactly(const std::string& name);

  /// Throws InputError if the search passes the engine's bound on its steps or its memory.
  bool matches(const std::string& name) const { return !search_ || search_(name, {}); }
  /// What its first group matches, or else all of it. Empty if nothing matches.
  std::string part_of(const std::string& name) const { return groups_in(name, {""})[0]; }
  /// Likewise, what each of the groups with these names matches.
  Texts groups_in(const std::string& text, const Texts& groups) const {
    return (search_ ? search_(text, groups) : std::nullopt).value_or(Texts(groups.size()));
  }
  /// `name` with `format` in the place of the first match. In that, $1 is the first group.
  std::string replaced(const std::string& name, const std::string& format) const {
    return search_ ? groups_in(name, {"$`" + format + "$'"})[0] : format;
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  /// Keeps the engine out of every other file.
  std::function<std::optional<Texts>(const std::string&, const Texts&)> search_;
};

}  // namespace tare
