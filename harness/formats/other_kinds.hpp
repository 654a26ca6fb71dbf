// Names the results of the tools that tare knows of and does not read.
#pragma once

#include <string>
#include <string_view>

namespace tare::formats {

/// If `text` is one of those, throws the InputError that says so, and what to do instead.
void refuse_if_known(std::string_view text, const std::string& source);

}  // namespace tare::formats
