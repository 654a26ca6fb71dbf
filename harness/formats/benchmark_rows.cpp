#include "formats/benchmark_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/fields.hpp"
#include "formats/syntax_errors.hpp"

namespace tare::formats {
namespace {

using namespace std::string_view_literals;

/// Any other number in a row is a counter.
constexpr std::array own_columns = {
    "real_time"sv,   "cpu_time"sv,         "iterations"sv,   "threads"sv,
    "repetitions"sv, "repetition_index"sv, "family_index"sv, "per_family_instance_index"sv};

/// The library leaves most control characters in a name as they are, which JSON forbids.
void escape_controls(std::string& text) {
  const auto is_raw = [](char byte) {
    return byte > 0 && byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t';
  };
  if (!text.starts_with('{') || std::ranges::none_of(text, is_raw)) return;
  for (const char byte : std::exchange(text, {}))
    text += is_raw(byte) ? fmt::format("\\u{:04x}", static_cast<int>(byte)) : std::string(1, byte);
}

/// nlohmann-json's SAX interface. Depth 1 is the file's object, and 3 a row.
class RowCollector {
 public:
  RowCollector(const std::string& text, const std::string& source, const std::string& metric)
      : text_(text), source_(source), metric_(metric) {}

  bool start_object(std::size_t) { return deepen(); }
  bool start_array(std::size_t) {
    deepen();
    has_list_ = has_list_ || (depth_ == 2 && section_ == Section::rows);
    return true;
  }
  bool end_object() { return --depth_, true; }
  bool end_array() { return --depth_, true; }

  bool key(std::string& name) {
    key_.swap(name);
    if (depth_ != 1) return true;
    has_context_ = has_context_ || key_ == "context";
    has_foreign_key_ = has_foreign_key_ || key_ == "devices" || key_ == "machine_info";
    section_ = key_ == "benchmarks" ? Section::rows
               : key_ == "context"  ? Section::context
                                    : Section::other;
    is_tares = key_ == "cases" && !has_list_;
    return !is_tares;
  }

  bool string(std::string& value) {
    if (in_context()) file.context[key_] = value;
    if (!in_row()) return true;
    BenchmarkRow& row = file.rows.back();
    if (key_ == "name"sv) return row.name = value, true;
    if (key_ == "run_name"sv) return row.run_name = value, true;
    static constexpr std::array<std::pair<std::string_view, std::string_view BenchmarkRow::*>, 6>
        texts = {{{"run_type", &BenchmarkRow::run_type},
                  {"time_unit", &BenchmarkRow::time_unit},
                  {"aggregate_name", &BenchmarkRow::aggregate},
                  {"label", &BenchmarkRow::label},
                  {"error_message", &BenchmarkRow::message},
                  {"skip_message", &BenchmarkRow::message}}};
    for (const auto& [name, member] : texts) {
      if (key_ == name) return row.*member = *file.words.insert(value).first, true;
    }
    return number(std::nan(""));
  }

  bool boolean(bool value) {
    if (!in_row() || !value) return true;
    if (key_ == "error_occurred") file.rows.back().outcome = Outcome::failed;
    if (key_ == "skipped") file.rows.back().outcome = Outcome::skipped;
    return true;
  }

  bool null() { return number(std::nan("")); }
  bool number_integer(std::int64_t value) { return number(static_cast<double>(value)); }
  bool number_unsigned(std::uint64_t value) { return number(static_cast<double>(value)); }
  bool number_float(double value, const std::string&) { return number(value); }
  static bool binary(nlohmann::json::binary_t&) { return true; }

  bool parse_error(std::size_t position, const std::string&, const std::exception& error) const {
    refuse_syntax(text_, position, error.what(), source_, Origin::run);
  }

  bool is_of_other_tool() const { return !has_list_ || (has_foreign_key_ && !has_context_); }

  BenchmarkRows file;
  bool is_tares = false;

 private:
  enum class Section { other, context, rows };

  bool in_context() const { return section_ == Section::context && depth_ == 2; }
  bool in_row() const { return section_ == Section::rows && depth_ == 3; }

  bool deepen() {
    has_foreign_key_ =
        has_foreign_key_ || (in_row() && (key_ == "states" || key_ == "axes" || key_ == "runs"));
    if (++depth_ > deepest_nesting) refuse_nesting(source_);
    if (in_row()) file.rows.emplace_back();
    return true;
  }

  bool number(double value) {
    if (in_context() && std::isfinite(value)) file.context[key_] = fmt::format("{}", value);
    if (section_ == Section::context && depth_ == 4 && key_ == "size") {
      file.cache_bytes.push_back(value);
    }
    if (!in_row()) return true;
    BenchmarkRow& row = file.rows.back();
    if (key_ == metric_) {
      row.value = value;
    } else if (key_ == "cpu_time"sv || key_ == "real_time"sv) {
      row.other_clock = value;
    }
    if (key_ == "threads"sv && value >= 1 && value <= 1e6) row.threads = value;
    if (std::isfinite(value) && std::ranges::count(own_columns, key_) == 0)
      row.counters.emplace_back(key_, value);
    if (key_ == "family_index"sv && std::isfinite(value)) row.family = value;
    if (key_ == "repetitions"sv) row.repetitions = value;
    if (key_ == "rms"sv || key_ == "cpu_coefficient"sv) row.is_fit = true;
    return true;
  }

  const std::string& text_;
  const std::string& source_;
  const std::string& metric_;
  std::string key_;
  Section section_ = Section::other;
  int depth_ = 0;
  bool has_list_ = false;
  bool has_context_ = false;
  bool has_foreign_key_ = false;
};

}  // namespace

void blank_non_finite(std::string& text) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
    } else if (letter == 'N' || letter == 'n' || letter == 'I' || letter == 'i') {
      for (const std::string_view word : {"NaN"sv, "nan"sv, "Infinity"sv, "inf"sv}) {
        if (text.compare(at, word.size(), word) != 0) continue;
        const std::size_t first = at != 0 && text[at - 1] == '-' ? at - 1 : at;
        const std::size_t length = at + word.size() - first;
        text.replace(first, length, "\"\"" + std::string(length - 2, ' '));
        at = first + length - 1;
        break;
      }
    }
  }
}

std::optional<BenchmarkRows> parse_benchmark_rows(std::string text, const std::string& source,
                                                  const std::string& metric, bool& is_own) {
  escape_controls(text);
  blank_non_finite(text);
  RowCollector collector(text, source, metric);
  nlohmann::json::sax_parse(text, &collector, nlohmann::json::input_format_t::json, true, true);
  is_own = collector.is_tares;
  if (is_own || collector.is_of_other_tool()) return std::nullopt;
  return std::move(collector.file);
}

}  // namespace tare::formats
