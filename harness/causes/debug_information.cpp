#include "causes/debug_information.hpp"

#include <dwarf.h>

#include <algorithm>
#include <deque>
#include <utility>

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

/// The whole paths of the source files that one unit names.
class UnitFiles {
 public:
  explicit UnitFiles(Dwarf_Die unit) : folder_(text_of(unit, DW_AT_comp_dir)) {
    dwarf_getsrcfiles(&unit, &files_, nullptr);
  }

  std::string path_of(const char* file) const {
    if (file == nullptr) return "";
    return (std::filesystem::path(folder_ == nullptr ? "" : folder_) / file).lexically_normal();
  }
  /// The one that an attribute such as DW_AT_call_file names. libdw's own dwarf_decl_file misses
  /// the file with the number 0, and aborts on -gsplit-dwarf.
  std::string named_by(Dwarf_Die entry, unsigned name) const {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0) return "";
    // After link-time optimisation, a function is declared in another unit.
    Dwarf_Die unit;
    const bool is_elsewhere =
        attribute.cu != entry.cu && dwarf_cu_info(attribute.cu, nullptr, nullptr, &unit, nullptr,
                                                  nullptr, nullptr, nullptr) == 0;
    const UnitFiles own = is_elsewhere ? UnitFiles(unit) : *this;
    return own.path_of(dwarf_filesrc(own.files_, number, nullptr, nullptr));
  }

 private:
  const char* folder_;
  Dwarf_Files* files_ = nullptr;
};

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
  const UnitFiles files(*unit);
  Dwarf_Line* const row = dwarf_getsrc_die(unit, address);
  std::string file = files.path_of(dwarf_linesrc(row, nullptr, nullptr));
  int line = 0;
  dwarf_lineno(row, &line);
  const Dwarf_Die* const outermost = entry_at(functions_, address);
  // Clang's line tables leave out a function into which nothing was inlined.
  if (outermost == nullptr) return {{{"", file, line}}};

  std::vector<Dwarf_Die> functions = {*outermost};
  add_inlined(*outermost, address, functions);
  std::ranges::reverse(functions);
  std::vector<SourceFrame> frames;
  for (Dwarf_Die& function : functions) {
    SourceFrame& found = frames.emplace_back(SourceFrame{{name_of(function), file, line}});
    if (files.named_by(function, DW_AT_decl_file) == file)
      dwarf_decl_line(&function, &found.first_line);
    file = files.named_by(function, DW_AT_call_file);
    line = static_cast<int>(number_of(function, DW_AT_call_line));
  }
  return frames;
}

std::vector<Frame> DebugInformation::inlined_for(std::uint64_t address, const Frame& line) {
  const Dwarf_Die* const unit = entry_at(units_, address);
  const Dwarf_Die* const outermost = entry_at(functions_, address);
  if (unit == nullptr || outermost == nullptr) return {};
  const UnitFiles files(*unit);
  std::vector<Frame> found;
  // Breadth first, each with whether the line led to it.
  std::deque<std::pair<Dwarf_Die, bool>> scopes = {{*outermost, false}};
  for (; !scopes.empty(); scopes.pop_front()) {
    for (Dwarf_Die& child : children_of(scopes.front().first)) {
      const bool is_inlined = dwarf_tag(&child) == DW_TAG_inlined_subroutine;
      const bool is_for_line =
          scopes.front().second ||
          (is_inlined && std::cmp_equal(number_of(child, DW_AT_call_line), line.line) &&
           files.named_by(child, DW_AT_call_file) == line.file);
      if (is_inlined || dwarf_tag(&child) == DW_TAG_lexical_block)
        scopes.emplace_back(child, is_for_line);
      if (!is_inlined || !is_for_line) continue;
      found.push_back({name_of(child), files.named_by(child, DW_AT_decl_file)});
      dwarf_decl_line(&child, &found.back().line);
    }
  }
  return found;
}

}  // namespace tare::causes
