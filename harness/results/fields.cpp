#include "results/fields.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "results/files.hpp"
#include "results/model.hpp"

namespace tare::results {
namespace {

std::string dump(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

Json read_json(const std::filesystem::path& path, Comments comments) {
  const std::string text = read_file(path);
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > deepest_nesting) refuse_nesting(path.string());
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed).second) {
      throw InputError(fmt::format("{}: an object has {} twice", path.string(), dump(parsed)));
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, comments == Comments::allowed);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("{} is not complete, valid JSON in UTF-8: {:.300}", path.string(),
                                 what.substr(what.find(' ') + 1)));
  }
}

std::string dump_with_list(const Json& head, const char* list, const std::vector<Json>& elements) {
  std::string text = "{\n";
  for (const auto& [key, value] : head.items()) {
    text += fmt::format("  {}: {},\n", dump(key), dump(value));
  }
  text += fmt::format("  \"{}\": [", list);
  for (const Json& element : elements) {
    text += fmt::format("{}\n    {}", &element == elements.data() ? "" : ",", dump(element));
  }
  return text + "\n  ]\n}\n";
}

Fields::Fields(const Json& object, std::string place) : object_(object), place_(std::move(place)) {
  if (!object.is_object()) refuse(fmt::format("expected an object, not {}", object.type_name()));
}

void Fields::refuse(const std::string& problem) const { throw InputError(place_ + ": " + problem); }

void Fields::require_format(int newest) const {
  const int format = integer("format");
  if (format < 1 || format > newest) {
    refuse(fmt::format("format {} is unknown; this tare reads up to format {}", format, newest));
  }
}

void Fields::require_known(const std::vector<std::string>& keys) const {
  for (const auto& entry : object_.items()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) {
      refuse(fmt::format("unknown key \"{}\"; the keys are: {}", entry.key(), fmt::join(keys, ", ")));
    }
  }
}

bool Fields::has(const char* key) const {
  return object_.contains(key) && !object_.at(key).is_null();
}

const Json& Fields::typed(const char* key, bool (Json::*is)() const noexcept,
                          const char* kind) const {
  if (!has(key)) refuse(fmt::format("\"{}\" is missing", key));
  const Json& value = object_.at(key);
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

std::vector<double> Fields::positive_numbers(const char* key) const {
  std::vector<double> values;
  if (!has(key)) return values;
  for (const Json& value : typed(key, &Json::is_array, "a list")) {
    if (!value.is_number() || value.get<double>() <= 0) {
      refuse(fmt::format("\"{}\" must hold numbers above 0, not {:.60}", key, dump(value)));
    }
    values.push_back(value);
  }
  return values;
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

}  // namespace tare::results
