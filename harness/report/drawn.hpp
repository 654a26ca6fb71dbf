// The JSON from which Python and JavaScript draw: a result with its labels already in words, and
// with the choice of what to draw. All of its text is printable.
#pragma once

#include "model/history.hpp"

namespace tare::report {

std::string drawn_json(const Run& run);
std::string drawn_json(const History& history);

}  // namespace tare::report
