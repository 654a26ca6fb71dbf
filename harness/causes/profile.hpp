// What one operation executes, instruction by instruction, as read from Callgrind's dump.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace tare::causes {

struct Profile {
  struct Function {
    std::string object;  ///< The executable or library that holds it.
    std::string name;

    auto operator<=>(const Function&) const = default;
  };
  struct Call {
    Function caller;
    std::uint64_t address;
    std::string callee;
    double count;
  };

  double instructions = 0;
  std::map<Function, std::map<std::uint64_t, double>> executed;  ///< By address in the object.
  std::vector<Call> calls;
};

/// Reads a Callgrind dump that has plain names and addresses, and divides it by `operations`.
Profile parse_callgrind(std::string_view dump, double operations);

}  // namespace tare::causes
