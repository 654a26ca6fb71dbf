#include "causes/source_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "os/command.hpp"
#include "os/files.hpp"

namespace tare::causes {
namespace {

namespace fs = std::filesystem;

constexpr int deepest_call = 16;

/// From the best to blame to the worst.
enum class Owner { user, library, shipped_case, nobody };

bool has_any(const std::string& text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool starts_with_any(const std::string& text, std::initializer_list<const char*> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

bool is_system_object(const std::string& object) { return os::is_system_library(object); }

/// In the system's headers, or in those of another prefix that packages are installed into.
bool is_installed(const std::string& file) {
  if (starts_with_any(file, {"/usr/include/", "/usr/local/include/"})) return true;
  const std::size_t end = file.find("/include/");
  std::error_code absent;
  return end != std::string::npos && fs::exists(file.substr(0, end) + "/lib/cmake", absent);
}

/// The file decides where there is one, since debug information may leave a name's namespace out.
Owner owner_of(const Frame& frame) {
  const auto& [function, file, line, text] = frame;
  // Users write their cases as lambdas in tare::suite::declare.
  const bool of_harness =
      function.starts_with("tare::suite::") && !function.starts_with("tare::suite::declare::");
  if (of_harness || starts_with_any(function, {"std::", "__gnu_cxx::", "benchmark::", "Catch::"}) ||
      has_any(file, {"/tare/suite/", "/include/c++/", "/lib/gcc/", "/lib/clang/", "/bits/",
                     "/benchmark/benchmark.h", "/catch2/"}))
    return Owner::nobody;
  if (function.starts_with("tare::kernels::") ||
      has_any(file, {"/tare/kernels/", "/tare-src/kernels/", "/cases/families/",
                     "/cases/offered.hpp", "/cases/adapter.hpp"}))
    return file.empty() ? Owner::nobody : Owner::shipped_case;
  return is_installed(file) ? Owner::library : Owner::user;
}

std::string readable_name(const std::string& function) {
  for (const std::string_view ending : {"lambda::operator()", "lambda::_FUN"}) {
    if (function.ends_with(ending)) return "a lambda";
  }
  return function;
}

/// Nothing if the file was edited after `object` was built, since its lines may have moved.
std::vector<std::string> lines_as_built(const fs::path& file, const fs::path& object) {
  std::vector<std::string> lines;
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) ||
      fs::last_write_time(file, absent) > fs::last_write_time(object, absent))
    return lines;
  std::ifstream source(file);
  for (std::string line; std::getline(source, line);) {
    line.erase(line.find_last_not_of(" \t\r") + 1);
    lines.push_back(line.erase(0, line.find_first_not_of(" \t")));
  }
  return lines;
}

}  // namespace

std::map<std::uint64_t, std::vector<Frame>> parse_addr2line(const std::string& listing) {
  std::map<std::uint64_t, std::vector<Frame>> stacks;
  std::uint64_t address = 0;
  std::istringstream lines(listing);
  for (std::string name, place; std::getline(lines, name);) {
    if (name.starts_with("0x")) {
      address = std::strtoull(name.c_str(), nullptr, 16);
      stacks[address].clear();
    } else if (std::getline(lines, place)) {
      place.erase(std::min(place.rfind(" (discriminator"), place.size()));
      const std::size_t colon = place.rfind(':');
      const long line = std::strtol(&place[colon + 1], nullptr, 10);
      if (line <= 0 || line > std::numeric_limits<int>::max()) continue;
      stacks[address].push_back({short_name(name),
                                 fs::path(place.substr(0, colon)).lexically_normal(),
                                 static_cast<int>(line)});
    }
  }
  return stacks;
}

std::map<std::uint64_t, std::vector<Frame>> frames_at(const std::string& object,
                                                      const std::set<std::uint64_t>& addresses) {
  // The first time that addr2line meets an inlined function without a linker's name, such as a
  // lambda, it answers with the function around it. So it is asked twice.
  std::string questions;
  for (const std::uint64_t address : addresses)
    questions += fmt::format("{0:#x}\n{0:#x}\n", address);
  const os::Descriptor input = os::memory_file();
  std::ofstream(input.path()) << questions;
  os::Invocation invocation{
      {"addr2line", "--addresses", "--functions", "--inlines", "--demangle", "--exe=" + object}};
  invocation.environment = {"LC_ALL=C", "DEBUGINFOD_URLS"};
  invocation.input = input.path();
  invocation.timeout = 20;
  return parse_addr2line(os::run_command(invocation).out);
}

void name_files_from(const fs::path& root, Place& place) {
  static const fs::path here = fs::current_path();
  for (Frame& frame : place) {
    for (const fs::path* folder : {&root, &here}) {
      if (folder->has_relative_path() && os::lies_in(frame.file, *folder))
        frame.file = fs::path(frame.file).lexically_relative(*folder);
    }
  }
}

std::string short_name(const std::string& demangled) {
  if (demangled.starts_with("0x") || demangled.starts_with("??")) return "an unnamed function";
  std::string name;
  int depth = 0;
  for (const char letter :
       demangled.substr(0, demangled.find('@'))) {  // Without a symbol's version.
    const bool is_operator = depth == 0 && name.ends_with("operator");
    if (std::string_view("<([{").find(letter) != std::string_view::npos) {
      if (is_operator && letter != '<') name += letter == '(' ? "()" : "[]";
      if (depth++ == 0 && letter == '{') name += "lambda";
    } else if (depth > 0) {
      depth -= std::string_view(">)]}").find(letter) != std::string_view::npos ? 1 : 0;
    } else {
      name += letter == ' ' && is_operator ? '\t' : letter;
    }
  }
  // What is left is a return type, the name, and qualifiers.
  for (std::size_t at = 0; (at = name.find(" const")) != std::string::npos;) name.erase(at, 6);
  name.erase(name.find_last_not_of(" &") + 1);
  name.erase(0, name.rfind(' ') + 1);
  std::replace(name.begin(), name.end(), '\t', ' ');
  for (std::size_t at = 0; (at = name.find("::::")) != std::string::npos;) name.erase(at, 2);
  return name.starts_with("::") ? name.substr(2) : name;
}

Place to_blame(std::vector<Frame> frames) {
  Owner best = Owner::shipped_case;
  for (const Frame& frame : frames) best = std::min(best, owner_of(frame));
  std::erase_if(frames, [&](const Frame& frame) { return owner_of(frame) != best; });
  for (Frame& frame : frames) frame.function = readable_name(frame.function);
  return frames;
}

SourceLines::SourceLines(const Profile& profile, const std::set<Profile::Function>& busy,
                         fs::path root)
    : root_(std::move(root)) {
  std::map<std::string, std::set<std::uint64_t>> wanted;
  for (const Profile::Call& call : profile.calls) {
    wanted[call.caller.object].insert(call.address);
    if (call.caller.name == call.callee) continue;
    const Profile::Call*& busiest = busiest_call_[call.callee];
    if (busiest == nullptr || busiest->count < call.count) busiest = &call;
  }
  for (const Profile::Function& function : busy) {
    for (const auto& [address, count] : profile.executed.at(function))
      wanted[function.object].insert(address);
  }
  for (const auto& [object, addresses] : wanted) {
    if (!is_system_object(object)) look_up(object, addresses);
  }
}

void SourceLines::look_up(const std::string& object, const std::set<std::uint64_t>& addresses) {
  std::map<std::string, std::vector<std::string>> sources;
  for (auto& [address, stack] : frames_at(object, addresses)) {
    for (Frame& frame : stack) {
      if (owner_of(frame) == Owner::nobody) continue;
      if (!sources.contains(frame.file)) sources[frame.file] = lines_as_built(frame.file, object);
      const std::vector<std::string>& lines = sources[frame.file];
      if (frame.line <= std::ssize(lines)) frame.text = lines[frame.line - 1];
    }
    if (!stack.empty()) frames_[{object, address}] = std::move(stack);
  }
}

Place SourceLines::place_of(Profile::Function function, std::uint64_t address) const {
  std::vector<Frame> frames;
  for (int depth = 0; depth != deepest_call; ++depth) {
    if (const auto stack = frames_.find({function.object, address}); stack != frames_.end()) {
      std::ranges::copy(stack->second, std::back_inserter(frames));
    } else if (!is_system_object(function.object)) {
      frames.push_back({short_name(function.name)});
    }
    const auto call = busiest_call_.find(function.name);
    if (call == busiest_call_.end()) break;
    function = call->second->caller;
    address = call->second->address;
  }
  Place place = to_blame(std::move(frames));
  name_files_from(root_, place);
  return place;
}

}  // namespace tare::causes
