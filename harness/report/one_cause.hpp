// The words for a row that joins the cases which have one cause.
#pragma once

#include "report/digest.hpp"

namespace tare::report {

/// Names a group of several by their one cause, at the line that most of them have.
void name_by_cause(const Group& group, const Case& worst, Line& line);

/// Such as "in BM_Log/64, BM_Log/512 and 7 more". Empty if the line has no `parts`.
std::string parts_in_words(const Line& line, std::size_t most);

}  // namespace tare::report
