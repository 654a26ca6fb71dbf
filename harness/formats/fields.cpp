#include "formats/fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/crc.hpp>
#include <cmath>

#include "formats/syntax_errors.hpp"
#include "model/error.hpp"
#include "os/files.hpp"

namespace tare::formats {
namespace {

/// Builds the tree through nlohmann-json's SAX interface. Its own builder takes time quadratic in
/// a list's length if it is to check anything, and copies an ordered object whenever that grows.
class TreeBuilder {
 public:
  TreeBuilder(const std::string& text, std::string source, TakeJson take_case,
              const char* packed = nullptr)
      : text_(text),
        source_(std::move(source)),
        take_case_(std::move(take_case)),
        packed_(packed) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string&) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const Json::binary_t&) { return true; }
  bool key(const std::string& name) { return keys_.push_back(name), true; }
  bool start_array(std::size_t) { return deepen(); }
  bool start_object(std::size_t) { return deepen(); }

  bool end_array() {
    const auto first = values_.begin() + starts_.back();
    return close(Json::array_t(std::move_iterator(first), std::move_iterator(values_.end())));
  }

  bool end_object() {
    auto value = values_.begin() + starts_.back();
    const auto first_key = keys_.end() - (values_.end() - value);
    Json::object_t object;
    object.reserve(static_cast<std::size_t>(keys_.end() - first_key));
    for (auto name = first_key; name != keys_.end(); ++name, ++value) {
      if (!object.emplace(*name, std::move(*value)).second) {
        throw InputError(fmt::format("{}: an object has {} twice", source_, dump(*name)));
      }
    }
    keys_.erase(first_key, keys_.end());
    return close(std::move(object));
  }

  bool parse_error(std::size_t position, const std::string&, const std::exception& error) const {
    refuse_syntax(text_, position, error.what(), source_, Origin::any);
  }

  Json take() { return std::move(values_.front()); }

 private:
  bool add(Json value) { return values_.push_back(std::move(value)), true; }

  bool deepen() {
    starts_.push_back(std::ssize(values_));
    if (packed_ != nullptr && packed_depth_ == 0 && !keys_.empty() && keys_.back() == packed_)
      packed_depth_ = starts_.size();
    if (std::ssize(starts_) > deepest_nesting) refuse_nesting(source_);
    return true;
  }

  bool close(Json whole) {
    values_.erase(values_.begin() + starts_.back(), values_.end());
    starts_.pop_back();
    if (starts_.size() < packed_depth_) packed_depth_ = 0;
    if (packed_depth_ != 0 && starts_.size() == packed_depth_ && whole.is_object())
      return add({{"packed", Json::binary(Json::to_cbor(whole))}});
    const bool is_in_top_list = starts_.size() == 2 && std::ssize(keys_) == starts_[1] + 1;
    if (!take_case_ || !is_in_top_list || keys_.back() != "cases" || !whole.is_object())
      return add(std::move(whole));
    for (std::size_t k = before_.size(); k + 1 < keys_.size(); ++k) before_[keys_[k]] = values_[k];
    return take_case_(whole, before_), true;
  }

  const std::string& text_;
  std::string source_;
  TakeJson take_case_;
  const char* packed_;
  std::size_t packed_depth_ = 0;  ///< Of the open value of that key, or else 0.
  Json before_ = Json::object();
  // Of the lists and objects that are still open.
  std::vector<std::string> keys_;
  std::vector<Json> values_;
  std::vector<std::ptrdiff_t> starts_;
};

}  // namespace

void refuse_nesting(const std::string& source) {
  throw InputError(
      fmt::format("{} is nested deeper than the limit of {}", source, deepest_nesting));
}

std::string checksum(const std::string& text) {
  boost::crc_32_type sum;
  sum.process_bytes(text.data(), text.size());
  return fmt::format("{:08x}", sum.checksum());
}

Json read_json(const std::filesystem::path& path, Comments comments) {
  return parse_json(os::read_file(path), path, comments);
}

Json parse_json(const std::string& text, const std::string& source, Comments comments,
                const TakeJson& take_case) {
  TreeBuilder builder(text, source, take_case);
  Json::sax_parse(text, &builder, Json::input_format_t::json, true, comments == Comments::allowed);
  return builder.take();
}

Json parse_json_packing(const std::string& text, const std::string& source, const char* key) {
  TreeBuilder builder(text, source, {}, key);
  Json::sax_parse(text, &builder, Json::input_format_t::json, true, true);
  return builder.take();
}

Json unpacked(const Fields& packed) {
  const Json& json = packed.json();
  return packed.has("packed") && json["packed"].is_binary()
             ? Json::from_cbor(json["packed"].get_binary())
             : json;
}

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Fields::Fields(const Json& object, std::string place) : object_(object), place_(std::move(place)) {
  if (!object.is_object()) refuse(fmt::format("expected an object, not {}", object.type_name()));
}

void Fields::refuse(const std::string& problem) const { throw InputError(place_ + ": " + problem); }

void Fields::require_format() const {
  if (!has("format") && has("benchmarks"))
    refuse("this is another tool's file, and one of tare's own is needed here");
  const int format = integer("format");
  if (format < 1 || format > format_version) {
    refuse(fmt::format("format {} is unknown; this tare reads up to format {}", format,
                       format_version));
  }
}

void Fields::require_known(const std::vector<std::string>& keys) const {
  for (const auto& entry : object_.items()) {
    if (std::ranges::count(keys, entry.key()) == 0) {
      refuse(
          fmt::format("unknown key \"{}\"; the keys are: {}", entry.key(), fmt::join(keys, ", ")));
    }
  }
}

const Json* Fields::find(std::string_view key) const {
  for (const auto& [name, value] : object_.get_ref<const Json::object_t&>()) {
    if (name == key) return value.is_null() ? nullptr : &value;
  }
  return nullptr;
}

const Json& Fields::typed(const char* key, bool (Json::*is)() const noexcept,
                          const char* kind) const {
  const Json* const found = find(key);
  if (found == nullptr)
    refuse(fmt::format("\"{}\" is {}", key, object_.contains(key) ? "null" : "missing"));
  const Json& value = *found;
  if (!(value.*is)()) refuse(fmt::format("\"{}\" must be {}, not {:.60}", key, kind, dump(value)));
  return value;
}

std::string Fields::text(const char* key) const { return typed(key, &Json::is_string, "text"); }

std::string Fields::text_or(const char* key, const std::string& fallback) const {
  return has(key) ? text(key) : fallback;
}

bool Fields::flag(const char* key, bool fallback) const {
  return has(key) ? typed(key, &Json::is_boolean, "true or false").get<bool>() : fallback;
}

double Fields::number(const char* key) const {
  const double value = typed(key, &Json::is_number, "a number");
  if (value < 0) refuse(fmt::format("\"{}\" must not be negative", key));
  return value;
}

std::optional<double> Fields::optional_number(const char* key) const {
  return has(key) ? std::optional(number(key)) : std::nullopt;
}

int Fields::integer(const char* key) const {
  const double value = number(key);
  if (value != std::floor(value) || value > std::numeric_limits<int>::max()) {
    refuse(fmt::format("\"{}\" must be a whole number below 2^31", key));
  }
  return static_cast<int>(value);
}

std::vector<double> Fields::positive_numbers(const char* key, bool or_zero) const {
  std::vector<double> values;
  if (!has(key)) return values;
  for (const Json& value : typed(key, &Json::is_array, "a list")) {
    if (!value.is_number() || value.get<double>() < 0 || (value == 0 && !or_zero)) {
      refuse(fmt::format("\"{}\" must hold numbers above 0, not {:.60}", key, dump(value)));
    }
    values.push_back(value);
  }
  return values;
}

std::vector<std::string> Fields::texts(const char* key) const {
  if (!has(key)) return {};
  const Json& list = typed(key, &Json::is_array, "a list");
  if (!std::ranges::all_of(list, &Json::is_string))
    refuse(fmt::format("\"{}\" must hold text", key));
  return list;
}

Fields Fields::object(const char* key) const {
  return {typed(key, &Json::is_object, "an object"), fmt::format("{}.{}", place_, key)};
}

std::vector<Fields> Fields::objects(const char* key) const {
  std::vector<Fields> elements;
  for (const Json& element : typed(key, &Json::is_array, "a list")) {
    elements.emplace_back(element, fmt::format("{}: {}[{}]", place_, key, elements.size()));
  }
  return elements;
}

std::vector<std::pair<std::string, Fields>> Fields::members() const {
  std::vector<std::pair<std::string, Fields>> all;
  for (const auto& [key, value] : object_.get_ref<const Json::object_t&>())
    all.emplace_back(key, Fields(value, fmt::format("{}.{:.100}", place_, key)));
  return all;
}

}  // namespace tare::formats
