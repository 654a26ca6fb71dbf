// The error that every layer throws for bad input. `cli` shows it and exits with status 2.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

namespace tare {

/// Something the user gave cannot be used. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;

  std::string side;                 ///< "base" or "head", if that side of a comparison is at fault.
  std::vector<std::string> quoted;  ///< Lines that are shown below the message.
};

}  // namespace tare
