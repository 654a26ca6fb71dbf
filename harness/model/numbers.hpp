// How figures, dates and names are rounded for files and spelt in notes.
#pragma once

#include <ctime>
#include <string>

#include "statistics/median.hpp"

namespace tare {

using statistics::Estimate;

/// To so many significant digits.
double rounded(double value, int digits);
Estimate rounded(const Estimate& estimate, int digits = 6);

/// A count, in full and with no more decimals than its size needs.
std::string amount(double count);

/// Three significant digits, without an exponent.
std::string figure(double value);

/// Such as "1.25 us".
std::string duration(double nanoseconds);

/// Such as "1.25G".
std::string with_prefix(double value);

/// Such as "24 bytes" or "1.25 MB".
std::string in_bytes(double bytes);

/// Such as "681 ns .. 70.5 us", or one figure if the two read the same. "To" is not used, since
/// it could be taken for a change.
std::string range(const std::string& low, const std::string& high);

/// Such as "681 ns -> 70.5 us".
std::string from_to(const std::string& before, const std::string& after);

/// Such as "1.200 (1.170 .. 1.220)".
std::string spelled(const Estimate& estimate);

/// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

/// In UTC, as every date in a file is.
std::string iso_date(std::time_t time);

/// The same for a date as Google Benchmark or git writes it. One without a zone is taken as UTC.
/// Empty if it cannot be read.
std::string utc_date(const std::string& text);

/// Of a date that `iso_date` wrote; 0 for any other text.
std::time_t seconds_of(const std::string& date);

/// In lower case and without spaces or punctuation, to match a name as people type it.
std::string bare_letters(std::string name);

}  // namespace tare
