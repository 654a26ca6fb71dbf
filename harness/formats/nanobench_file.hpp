// nanobench's results: the table that it prints, and its JSON template. A case is named
// TITLE/NAME/COMPLEXITY, without the default title and without a complexity that was not set. Its
// time is nanobench's median, for one unit of its batch.
#pragma once

#include "formats/fields.hpp"
#include "formats/figures.hpp"

namespace tare::formats {

/// Throws InputError.
NamedObservations read_nanobench(const Fields& root);

bool is_nanobench_row(const std::string& line);
/// Whatever else the program printed is ignored.
NamedObservations parse_nanobench_tables(const std::string& output);

}  // namespace tare::formats
