#include "reach_library.hpp"

#include <filesystem>

long changed_in_library() { return 100 + WAYS_DIFFER; }
long same_in_library() { return 100; }
// Between two others, and so away from the string below, whose address might be meant for it.
// The alignment leaves a gap before the program's copy of it too.
extern const std::array<long, 16> table_before = {1};
alignas(256) const std::array<long, 2> library_table = {100, 100 + WAYS_DIFFER};
extern const std::array<long, 16> table_after = {2};

std::string beside_program(const char* name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}
