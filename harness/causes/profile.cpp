#include "causes/profile.hpp"

#include <sstream>

namespace tare::causes {

Profile parse_callgrind(std::string_view dump, double operations) {
  Profile profile;
  Profile::Function function;
  std::string callee;
  double calls = -1;  // Not negative between a `calls=` line and the position that follows it.
  std::istringstream lines{std::string(dump)};
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("ob=")) function.object = line.substr(3);
    // A name may end in the depth of its recursion.
    if (line.starts_with("fn=")) function.name = line.substr(3, line.find('\'') - 3);
    if (line.starts_with("cfn=")) callee = line.substr(4, line.find('\'') - 4);
    if (line.starts_with("calls=")) calls = std::strtod(&line[6], nullptr);
    if (!line.starts_with("0x")) continue;
    char* rest = nullptr;
    const std::uint64_t address = std::strtoull(line.c_str(), &rest, 16);
    const double count = std::strtod(rest, nullptr);
    if (calls > 0 && count > 0)
      profile.calls.push_back({function, address, callee, calls / operations});
    if (calls < 0 && count > 0) {
      profile.executed[function][address] += count / operations;
      profile.instructions += count;
    }
    calls = -1;
  }
  profile.instructions /= operations;
  return profile;
}

}  // namespace tare::causes
