#include "causes/names.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>
#include <set>

#include "os/files.hpp"

namespace tare::causes {
namespace {

namespace fs = std::filesystem;

bool has_any(const std::string& text, std::initializer_list<const char*> parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != text.npos; });
}

bool starts_with_any(const std::string& text, std::initializer_list<const char*> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

/// In the system's headers, or in those of another prefix that packages are installed into.
bool is_installed(const std::string& file) {
  if (starts_with_any(file, {"/usr/include/", "/usr/local/include/"})) return true;
  const std::size_t end = file.find("/include/");
  std::error_code absent;
  return end != std::string::npos && fs::exists(file.substr(0, end) + "/lib/cmake", absent);
}

std::string without_arguments(const std::string& demangled) {
  std::string name;
  int depth = 0;
  for (const char letter : demangled) {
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

}  // namespace

/// The file decides where there is one, since debug information may leave a name's namespace out.
Owner owner_of(const Frame& frame) {
  const auto& [function, file, line, text] = frame;
  // Users write their cases as lambdas in tare::suite::declare.
  const bool of_tare =
      function.starts_with("tare::suite::") && !function.starts_with("tare::suite::declare::");
  if (of_tare || starts_with_any(function, {"benchmark::", "Catch::", "ankerl::nanobench::"}) ||
      has_any(file,
              {"/tare/suite/", "/benchmark/benchmark.h", "/catch2/", "/catch.hpp", "/nanobench.h"}))
    return Owner::harness;
  if (starts_with_any(function, {"std::", "__gnu_cxx::"}) ||
      has_any(file, {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/bits/"}))
    return Owner::language;
  if (function.starts_with("tare::kernels::") ||
      has_any(file, {"/tare/kernels/", "/tare-src/kernels/", "/cases/families/",
                     "/cases/offered.hpp", "/cases/adapter.hpp"}))
    return file.empty() ? Owner::language : Owner::shipped_case;
  return is_installed(file) ? Owner::library : Owner::user;
}

bool is_allocator(const std::string& function) {
  static const std::set<std::string> names = {"malloc",   "calloc",        "realloc",       "free",
                                              "memalign", "aligned_alloc", "posix_memalign"};
  return starts_with_any(function, {"operator new", "operator delete"}) || names.contains(function);
}

std::string short_name(const std::string& name) {
  // A symbol may end in its version, or in a word such as ".cold" for a part of the function.
  const bool is_symbol = name.find_first_of(" (<") == std::string::npos;
  const std::string bare = is_symbol ? name.substr(0, name.find_first_of("@.")) : name;
  const std::string found =
      without_arguments(bare.starts_with("_Z") ? boost::core::demangle(bare.c_str()) : bare);
  return found.ends_with("lambda::operator()") || found.ends_with("lambda::_FUN") ? "a lambda"
                                                                                  : found;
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

}  // namespace tare::causes
