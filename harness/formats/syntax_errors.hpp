// Says why a file is not JSON, in terms of what happened to it and what to do.
#pragma once

#include <string>
#include <string_view>

namespace tare::formats {

/// Whether a file is the output of a run, or one that people may have typed.
enum class Origin { run, any };

/// Throws the InputError for `text`, which the parser gave up on after `position` bytes with this
/// `complaint`.
[[noreturn]] void refuse_syntax(std::string_view text, std::size_t position,
                                std::string_view complaint, const std::string& source,
                                Origin origin);

}  // namespace tare::formats
