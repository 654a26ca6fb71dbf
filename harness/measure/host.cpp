#include "measure/host.hpp"

#include <array>
#include <cstdio>
#include <fstream>
#include <map>

namespace tare::measure {

std::string cpu_model() {
  std::map<std::string, std::string> fields;
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const std::size_t colon = line.find(": ");
    if (colon != std::string::npos)
      fields[line.substr(0, line.find('\t'))] = line.substr(colon + 2);
  }
  if (fields.contains("CPU part")) {
    return "Arm (implementer " + fields["CPU implementer"] + ", part " + fields["CPU part"] + ")";
  }
  return fields["model name"] + " (family " + fields["cpu family"] + ", model " + fields["model"] +
         ")";
}

std::string current_commit() {
  FILE* const git = popen("git describe --always --dirty --abbrev=40 --exclude='*' 2>&-", "r");
  if (git == nullptr) return "";
  std::array<char, 128> word{};
  const bool found = std::fscanf(git, "%127s", word.data()) == 1;
  return pclose(git) == 0 && found ? word.data() : "";
}

}  // namespace tare::measure
