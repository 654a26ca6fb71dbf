#include "reach_library.hpp"

#include <filesystem>

long changed_in_library() { return 100 + WAYS_DIFFER; }
long same_in_library() { return 100; }
// Aligned, and so away from the string below, whose address might otherwise be meant for it.
alignas(256) const std::array<long, 2> library_table = {100, 100 + WAYS_DIFFER};

std::string beside_program(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}
