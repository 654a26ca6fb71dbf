#include "causes/disassembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "causes/source_lines.hpp"
#include "os/command.hpp"
#include "os/files.hpp"

namespace tare::causes {
namespace {

/// Functions with less of the work than this are not worth a call of objdump.
constexpr double least_share = 0.001;

bool allocates(const std::string& function) {
  static const std::set<std::string> names = {"malloc",   "calloc",        "realloc",
                                              "memalign", "aligned_alloc", "posix_memalign"};
  return function.starts_with("operator new") ||
         names.contains(function.substr(0, function.find('@')));
}

/// The functions that allocate or free, and all that only they call.
std::set<std::string> allocator_functions(const Profile& profile) {
  std::set<std::string> inside;
  for (std::size_t before = 1; before != inside.size();) {
    before = inside.size();
    std::set<std::string> called_from_outside;
    for (const Profile::Call& call : profile.calls) {
      if (!inside.contains(call.caller.name)) called_from_outside.insert(call.callee);
    }
    for (const Profile::Call& call : profile.calls) {
      if (allocates(call.callee) || call.callee == "free" ||
          call.callee.starts_with("operator delete") ||
          !called_from_outside.contains(call.callee)) {
        inside.insert(call.callee);
      }
    }
  }
  return inside;
}

std::map<std::uint64_t, std::string> run_objdump(const std::string& object, std::uint64_t first,
                                                 std::uint64_t last) {
  constexpr std::uint64_t longest_instruction = 15;
  os::Invocation invocation{{"objdump", "--disassemble", "--no-show-raw-insn",
                             fmt::format("--start-address={}", first),
                             fmt::format("--stop-address={}", last + longest_instruction), object}};
  invocation.environment = {"LC_ALL=C", "DEBUGINFOD_URLS"};
  invocation.timeout = 20;
  return parse_objdump(os::run_command(invocation).out);
}

std::string without_addresses(std::string text) {
  text = text.substr(0, text.find('#'));
  if (const std::size_t label = text.find(" <"); label != std::string::npos)
    text.erase(std::min(label, text.rfind(' ', label - 1)));
  if (const std::size_t base = text.find("(%rip)"); base != std::string::npos) {
    const std::size_t start = text.find_last_of(" ,*", base) + 1;
    text.erase(start, base - start);
  }
  std::istringstream words(text);
  text.clear();
  for (std::string word; words >> word;) text += (text.empty() ? "" : " ") + word;
  return text;
}

}  // namespace

std::map<std::uint64_t, std::string> parse_objdump(const std::string& listing) {
  std::map<std::uint64_t, std::string> instructions;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    char* rest = nullptr;
    const std::uint64_t address = std::strtoull(line.c_str(), &rest, 16);
    if (rest != line.c_str() && std::string_view(rest).starts_with(":\t"))
      instructions[address] = without_addresses(rest + 2);
  }
  return instructions;
}

Code disassemble(const Profile& profile, const std::filesystem::path& root) {
  const std::set<std::string> allocator = allocator_functions(profile);
  std::set<Profile::Function> busy;
  for (const auto& [function, counts] : profile.executed) {
    double total = 0;
    for (const auto& [address, count] : counts) total += count;
    if (!allocator.contains(function.name) && total >= least_share * profile.instructions)
      busy.insert(function);
  }
  const SourceLines source(profile, busy, root);

  Code code;
  code.instructions = profile.instructions;
  std::map<std::pair<Profile::Function, std::uint64_t>, const Profile::Call*> calls;
  for (const Profile::Call& call : profile.calls) {
    if (allocator.contains(call.caller.name)) continue;
    const Profile::Call*& busiest = calls[{call.caller, call.address}];
    if (busiest == nullptr || busiest->count < call.count) busiest = &call;
    if (allocates(call.callee)) {
      code.allocations.push_back(
          {source.place_of(call.caller, call.address), "", short_name(call.callee), call.count});
    }
  }

  for (const auto& [function, counts] : profile.executed) {
    if (allocator.contains(function.name)) continue;
    std::map<std::uint64_t, std::string> texts;
    if (busy.contains(function)) {
      texts = run_objdump(function.object, counts.begin()->first, counts.rbegin()->first);
      code.disassembled = code.disassembled || !texts.empty();
      code.stripped = code.stripped ||
                      (function.name.starts_with("0x") && !os::is_library_name(function.object));
    }
    for (const auto& [address, count] : counts) {
      const auto call = calls.find({function, address});
      if (call == calls.end() && !busy.contains(function)) continue;
      Instruction& instruction = code.executed.emplace_back(
          Instruction{source.place_of(function, address), texts[address], "", count});
      if (call == calls.end()) continue;
      instruction.callee = short_name(call->second->callee);
      instruction.enters_allocator = allocator.contains(call->second->callee);
      // Callgrind adds the stub that leads into a library to the instruction that calls it.
      if (instruction.text.find('*') == std::string::npos)
        instruction.count = std::min(count, call->second->count);
    }
  }
  return code;
}

}  // namespace tare::causes
