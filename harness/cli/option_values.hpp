#pragma once

#include <cstdint>
#include <string>

#include "sampling/selection.hpp"

// The values that options take. Each function throws InputError, with the form that it expects.
namespace tare::cli {

double parse_seconds(const std::string& text);
std::uint64_t parse_whole(const std::string& text);
void read_axis(const std::string& text, measure::Selection& selection);
void read_shard(const std::string& text, measure::Selection& selection);

}  // namespace tare::cli
