#include "causes/debug_information.hpp"

#include <dwarf.h>

#include <algorithm>

#include "causes/names.hpp"

namespace tare::causes {
namespace {

const char* text_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(&entry, name, &attribute));
}

Dwarf_Word number_of(Dwarf_Die entry, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  dwarf_formudata(dwarf_attr(&entry, name, &attribute), &number);
  return number;
}

std::vector<Dwarf_Die> children_of(Dwarf_Die parent) {
  std::vector<Dwarf_Die> children;
  Dwarf_Die child;
  for (int end = dwarf_child(&parent, &child); end == 0; end = dwarf_siblingof(&child, &child))
    children.push_back(child);
  return children;
}

/// Null if none holds the address.
Dwarf_Die* entry_at(std::map<std::uint64_t, Dwarf_Die>& index, std::uint64_t address) {
  const auto after = index.upper_bound(address);
  Dwarf_Die* const entry = after == index.begin() ? nullptr : &std::prev(after)->second;
  return entry != nullptr && dwarf_haspc(entry, address) > 0 ? entry : nullptr;
}

/// Adds those within `scope` that hold the address, the outermost first.
void add_inlined(Dwarf_Die scope, std::uint64_t address, std::vector<Dwarf_Die>& functions) {
  for (Dwarf_Die& child : children_of(scope)) {
    const int tag = dwarf_tag(&child);
    const bool is_inlined = tag == DW_TAG_inlined_subroutine;
    if ((!is_inlined && tag != DW_TAG_lexical_block) || dwarf_haspc(&child, address) <= 0) continue;
    if (is_inlined) functions.push_back(child);
    return add_inlined(child, address, functions);
  }
}

}  // namespace

/// Clang writes no table of the units' addresses, which libdw's own search would need.
DebugInformation::DebugInformation(Dwarf* dwarf) {
  Dwarf_CU* unit = nullptr;
  Dwarf_Die entry;
  while (dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0)
    add_to(units_, entry);
}

void DebugInformation::add_to(Index& index, Dwarf_Die entry) {
  Dwarf_Addr base = 0;
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  // A copy of a function that the linker dropped starts at 0.
  for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;) {
    if (start != 0 && start < end) index.emplace(start, entry);
  }
}

void DebugInformation::index_functions(Dwarf_Die parent) {
  for (Dwarf_Die& child : children_of(parent)) {
    const int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) add_to(functions_, child);
    if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0) index_functions(child);
  }
}

const std::string& DebugInformation::name_of(Dwarf_Die function) {
  const char* const plain = text_of(function, DW_AT_name);
  const char* const linked = text_of(function, DW_AT_linkage_name);
  const char* const best = linked != nullptr ? linked : plain != nullptr ? plain : "";
  const auto [known, is_new] = names_.try_emplace(best);
  std::string& name = known->second;
  if (is_new) name = short_name(best);
  // The longest names of templates are too much for the demangler.
  if (is_new && name.starts_with("_Z") && plain != nullptr) name = short_name(plain);
  return name;
}

std::vector<SourceFrame> DebugInformation::frames_at(std::uint64_t address) {
  Dwarf_Die* const unit = entry_at(units_, address);
  if (unit == nullptr) return {};
  if (indexed_units_.insert(unit->addr).second) {
    Dwarf_Die split{};  // With -gsplit-dwarf, its functions are in another file.
    dwarf_cu_info(unit->cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    index_functions(split.addr != nullptr ? split : *unit);
  }
  const char* const folder = text_of(*unit, DW_AT_comp_dir);
  const auto path_of = [&](const char* file) -> std::string {
    if (file == nullptr) return "";
    return (std::filesystem::path(folder == nullptr ? "" : folder) / file).lexically_normal();
  };
  Dwarf_Line* const row = dwarf_getsrc_die(unit, address);
  std::string file = path_of(dwarf_linesrc(row, nullptr, nullptr));
  int line = 0;
  dwarf_lineno(row, &line);
  const Dwarf_Die* const outermost = entry_at(functions_, address);
  // Clang's line tables leave out a function into which nothing was inlined.
  if (outermost == nullptr) return {{{"", file, line}}};

  std::vector<Dwarf_Die> functions = {*outermost};
  add_inlined(*outermost, address, functions);
  std::ranges::reverse(functions);
  Dwarf_Files* files = nullptr;
  dwarf_getsrcfiles(unit, &files, nullptr);
  std::vector<SourceFrame> frames;
  for (Dwarf_Die& function : functions) {
    SourceFrame& found = frames.emplace_back(SourceFrame{{name_of(function), file, line}});
    if (path_of(dwarf_decl_file(&function)) == file) dwarf_decl_line(&function, &found.first_line);
    file = path_of(dwarf_filesrc(files, number_of(function, DW_AT_call_file), nullptr, nullptr));
    line = static_cast<int>(number_of(function, DW_AT_call_line));
  }
  return frames;
}

}  // namespace tare::causes
