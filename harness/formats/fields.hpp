// Reading and writing JSON, with errors that say where the fault is. All of tare's own files go
// through this.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

namespace tare::formats {

using Json = nlohmann::ordered_json;

inline constexpr int format_version = 1;

inline constexpr int deepest_nesting = 64;

/// Throws the InputError for JSON that is nested deeper than that.
[[noreturn]] void refuse_nesting(const std::string& source);

/// Eight hexadecimal digits that stand for `text` in a file or a file's name.
std::string checksum(const std::string& text);

enum class Comments { allowed, refused };
/// Gets an object of the list "cases", and the file's fields that came before that list.
using TakeJson = std::function<void(const Json& entry, const Json& before)>;

/// Throws InputError, with the file and the line, unless the file holds one JSON value, nested at
/// most 64 deep and without repeated keys.
Json read_json(const std::filesystem::path& path, Comments comments = Comments::allowed);
/// With `take_case`, each object in the list "cases" goes to that, and not into the result.
Json parse_json(const std::string& text, const std::string& source,
                Comments comments = Comments::allowed, const TakeJson& take_case = {});

/// The objects directly within each value of `key` stay packed, since a tree takes many times the
/// memory of its text. `unpacked` gives each of them, and any other object as it is.
Json parse_json_packing(const std::string& text, const std::string& source, const char* key);
class Fields;
Json unpacked(const Fields& packed);

/// On one line. Bytes that are not UTF-8 are replaced.
std::string dump(const Json& value);

/// An object, with its fields on lines of their own, and each element of the array `list` on one
/// line: a change to one case or rule is then a change to one line. `encode` makes each element's
/// JSON, so that only one is in memory at a time.
template <class Element = Json, class Encode = std::identity>
std::string dump_with_list(const Json& head, const char* list, const std::vector<Element>& elements,
                           Encode encode = {}) {
  std::string text = "{\n";
  for (const auto& [key, value] : head.items()) {
    text += fmt::format("  {}: {},\n", dump(key), dump(value));
  }
  text += fmt::format("  \"{}\": [", list);
  for (const Element& element : elements) {
    text +=
        fmt::format("{}\n    {}", &element == elements.data() ? "" : ",", dump(encode(element)));
  }
  text += "\n  ]\n}\n";
  return text;
}

/// Typed access to a JSON object, with errors that say where in which file the fault is.
/// Optional fields may be absent or null.
class Fields {
 public:
  Fields(const Json& object, std::string place);

  [[noreturn]] void refuse(const std::string& problem) const;
  void require_format() const;
  /// For files that people type, where a misspelt key must not pass as an absent one.
  void require_known(const std::vector<std::string>& keys) const;

  const Json& json() const { return object_; }
  const std::string& place() const { return place_; }
  bool has(const char* key) const { return find(key) != nullptr; }

  std::string text(const char* key) const;
  std::string text_or(const char* key, const std::string& fallback) const;
  bool flag(const char* key, bool fallback = false) const;
  /// Finite and not negative, as all of tare's numbers are.
  double number(const char* key) const;
  std::optional<double> optional_number(const char* key) const;
  int integer(const char* key) const;
  std::vector<double> positive_numbers(const char* key, bool or_zero = false) const;
  std::vector<std::string> texts(const char* key) const;
  Fields object(const char* key) const;
  std::vector<Fields> objects(const char* key) const;
  /// Its own values, which must all be objects, with their keys.
  std::vector<std::pair<std::string, Fields>> members() const;

 private:
  const Json* find(std::string_view key) const;
  const Json& typed(const char* key, bool (Json::*is)() const noexcept, const char* kind) const;

  const Json& object_;
  std::string place_;
};

}  // namespace tare::formats
