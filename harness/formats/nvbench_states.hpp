// nvbench's JSON as a flat list of states, whichever of its layouts the file has. A state is one
// benchmark at one point of its axes, on one device. nvbench_file.hpp makes cases of them.
#pragma once

#include "formats/fields.hpp"
#include "model/case.hpp"

namespace tare::formats {

struct NvbenchState {
  std::string benchmark;
  Coordinates axes = {};
  std::string gpu = {};
  std::optional<std::string> skip_reason = {};
  /// By the tags of the current layout. NaN stands for a value that is no number.
  std::map<std::string, double> summaries = {};
  std::filesystem::path samples_file = {};  ///< From --jsonbin, as the file spells it.
};

struct NvbenchStates {
  std::string program;  ///< Empty before version 1.0 of the layout.
  std::vector<NvbenchState> states;
};

/// A large file is best parsed with these packed.
inline constexpr const char* nvbench_states_key = "states";

/// Throws InputError, which names `source` and the place in it.
NvbenchStates read_nvbench_states(const Json& json, const std::string& source);

}  // namespace tare::formats
