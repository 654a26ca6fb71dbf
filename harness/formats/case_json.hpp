#pragma once

#include "formats/fields.hpp"
#include "model/case.hpp"

// The parts of a result file that a history file has too.
namespace tare::results {

Json encode_machine(const Machine& machine);

/// All of a run but its cases.
Json encode_head(const Run& run);
Run read_head(const Fields& fields);

Json encode_case(const Case& item, const Run& head);
Case read_case(const Fields& fields, const Run& head);

}  // namespace tare::results
