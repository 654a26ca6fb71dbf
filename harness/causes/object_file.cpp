#include "causes/object_file.hpp"

#include <elfutils/libdwfl.h>

#include <boost/algorithm/string/trim.hpp>
#include <fstream>

#include "causes/debug_information.hpp"
#include "changes/elf_tables.hpp"
#include "os/files.hpp"

namespace tare::causes {

namespace fs = std::filesystem;

namespace {

/// Compilers for Arm call such a function in the place of one atomic instruction.
bool is_helper_for_arm(const std::string& name) { return name.starts_with("__aarch64_"); }

}  // namespace

/// What libdw reads of the file, and of a file beside it that has its debug information.
struct ObjectFile::Contents {
  explicit Contents(const fs::path& path) {
    module = dwfl_report_elf(session.get(), "", path.c_str(), -1, 0, true);
    dwfl_report_end(session.get(), nullptr, nullptr);
    Dwarf_Addr bias = 0;
    Elf* const elf = module == nullptr ? nullptr : dwfl_module_getelf(module, &bias);
    GElf_Ehdr header;
    if (elf == nullptr || gelf_getehdr(elf, &header) == nullptr) return;
    machine = programs::machine_of(header.e_machine);
    std::size_t size = 0;
    const char* const start = elf_rawfile(elf, &size);
    bytes = {start, size};
    GElf_Phdr segment;
    for (int k = 0; gelf_getphdr(elf, k, &segment) != nullptr; ++k) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) code.push_back(segment);
    }
    GElf_Sym symbol;
    GElf_Addr address = 0;
    for (int k = 0, count = dwfl_module_getsymtab(module); k < count; ++k) {
      const char* const name =
          dwfl_module_getsym_info(module, k, &symbol, &address, nullptr, nullptr, nullptr);
      if (name == nullptr || GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0)
        continue;
      // Of several names, the shortest is the public one: free, and not __libc_free.
      auto& [end, known] = symbols[address];
      if (known.empty() || std::strlen(name) < known.size()) known = name;
      end = address + symbol.st_size;
    }
  }

  /// Without a symbol, that is the range which one row of the unwinder's table covers.
  MachineFunction outline_at(std::uint64_t address) const {
    if (const auto after = symbols.upper_bound(address); after != symbols.begin()) {
      const auto& [start, symbol] = *std::prev(after);
      if (address < symbol.first) return {std::string(symbol.second), {start, symbol.first}};
    }
    Dwarf_Addr bias = 0;
    Dwarf_Frame* row = nullptr;
    changes::Extent extent{address, address + 1};
    if (dwarf_cfi_addrframe(dwfl_module_eh_cfi(module, &bias), address, &row) == 0)
      dwarf_frame_info(row, &extent.start, &extent.end, nullptr);
    std::free(row);
    return {"", extent};
  }

  std::string_view code_in(changes::Extent extent) const {
    for (const GElf_Phdr& segment : code) {
      const std::uint64_t into = extent.start - segment.p_vaddr;
      if (into < segment.p_filesz && segment.p_offset + into < bytes.size())
        return bytes.substr(segment.p_offset + into, extent.size());
    }
    return {};
  }

  std::vector<SourceFrame> frames_at(std::uint64_t address) {
    Dwarf_Addr bias = 0;
    if (!lines) lines.emplace(dwfl_module_getdwarf(module, &bias));
    return lines->frames_at(address);
  }

  /// The symbol whose address the loader writes there.
  std::string_view symbol_in(std::uint64_t slot) try {
    if (!pointers) pointers.emplace() = changes::read_tables(bytes).pointers;
    return pointers->contains(slot) ? pointers->at(slot).symbol : "";
  } catch (const changes::Opaque&) {
    pointers.emplace();
    return "";
  }

  static constexpr Dwfl_Callbacks callbacks = {nullptr, dwfl_standard_find_debuginfo, nullptr,
                                               nullptr};
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session{dwfl_begin(&callbacks), dwfl_end};
  Dwfl_Module* module = nullptr;
  std::optional<programs::Machine> machine;
  std::string_view bytes;
  std::vector<GElf_Phdr> code;
  /// By its first address, each function's end and name.
  std::map<std::uint64_t, std::pair<std::uint64_t, std::string_view>> symbols;
  std::optional<DebugInformation> lines;
  std::optional<std::map<std::uint64_t, changes::Pointer>> pointers;
};

const Instruction* MachineFunction::instruction_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(instructions, address, {}, &Instruction::address);
  return after == instructions.begin() ? nullptr : &*std::prev(after);
}

ObjectFile::ObjectFile(const fs::path& path)
    : path_(path),
      is_system_(path.empty() || (os::is_system_library(path) && os::is_library_name(path)) ||
                 path.filename().string().starts_with("libtare_")),
      contents_(std::make_unique<Contents>(path)) {}

ObjectFile::~ObjectFile() = default;

std::uint64_t ObjectFile::address_of(std::uint64_t offset) const {
  for (const GElf_Phdr& segment : contents_->code) {
    const std::uint64_t into = offset - segment.p_offset;
    if (into < segment.p_filesz) return segment.p_vaddr + into;
  }
  return 0;
}

const MachineFunction& ObjectFile::function_at(std::uint64_t address) {
  if (const auto after = functions_.upper_bound(address);
      after != functions_.begin() && std::prev(after)->second.extent.contains(address))
    return std::prev(after)->second;
  MachineFunction function = contents_->outline_at(address);
  const std::uint64_t start = function.extent.start;
  const std::string_view code = contents_->code_in(function.extent);
  if (!function.name.empty()) function.name = short_name(function.name);
  function.hash = std::hash<std::string_view>()(code);
  if (const auto machine = contents_->machine) {
    function.instructions = decode(*machine, code, start);
    function.hash = changes::read_instructions(*machine, code, start, {}).hash;
  }
  const auto atomic = std::ranges::find_if(function.instructions, &Instruction::is_atomic);
  if (is_helper_for_arm(function.name) && atomic != function.instructions.end()) {
    for (const std::string text = atomic->text; Instruction & each : function.instructions) {
      each.is_atomic = true;
      each.text = text;
    }
  }
  return functions_.try_emplace(start, std::move(function)).first->second;
}

/// Nothing if the file was edited after this one was built, since its lines may have moved.
std::string ObjectFile::line_of(const Frame& frame) {
  const auto [source, is_new] = sources_.try_emplace(frame.file);
  std::vector<std::string>& lines = source->second;
  std::error_code absent;
  if (is_new && fs::is_regular_file(frame.file, absent) &&
      fs::last_write_time(frame.file, absent) <= fs::last_write_time(path_, absent)) {
    std::ifstream text(frame.file);
    for (std::string line; std::getline(text, line);) lines.push_back(boost::trim_copy(line));
  }
  return frame.line >= 1 && frame.line <= std::ssize(lines) ? lines[frame.line - 1] : "";
}

const std::vector<Step>& ObjectFile::steps_at(std::uint64_t address) {
  const auto [known, is_new] = steps_.try_emplace(address);
  std::vector<Step>& steps = known->second;
  if (!is_new) return steps;
  const MachineFunction& function = function_at(address);
  std::vector<SourceFrame> frames;
  if (!is_system_) frames = contents_->frames_at(address);
  if (frames.empty()) frames.emplace_back();
  // Its symbol has the namespace, which debug information leaves out for a file's own function.
  std::string& name = frames.back().frame.function;
  if (!function.name.empty() && !function.name.starts_with("_Z")) name = function.name;
  const bool is_unnamed = name.empty();
  const std::string file = path_.filename();
  if (is_unnamed) name = file.empty() ? "the system's code" : "unnamed code in " + file;

  for (auto& [frame, first_line] : frames) {
    if (!frame.file.empty()) frame.text = line_of(frame);
    const bool is_framework = file.starts_with("libbenchmark") || file.starts_with("libCatch2");
    const Owner owner = is_framework                                     ? Owner::harness
                        : is_system_ || is_helper_for_arm(function.name) ? Owner::system
                                                                         : owner_of(frame);
    Step& step = steps.emplace_back(frame, owner);
    step.first_line = first_line;
    step.is_inlined = steps.size() != frames.size();
    step.is_unnamed = is_unnamed;
    step.machine_code = function.hash;
    if (frame.file.empty()) continue;
    step.inlined_for = [this, address](const Frame& line) {
      return contents_->lines.value().inlined_for(address, line);
    };
  }
  const Instruction* const call = function.instruction_at(address);
  steps[0].calls_indirectly =
      call != nullptr && call->is_call && call->target == 0 && call->slot == 0;
  return steps;
}

const Step* ObjectFile::import_of(const Instruction& call) {
  const auto [known, is_new] = imports_.try_emplace(call.address);
  if (is_new) {
    // Most such calls go through a stub, which jumps to the address in the slot.
    constexpr std::uint64_t stub_size = 16;
    std::uint64_t slot = call.slot;
    if (call.target != 0 && !contents_->symbols.contains(call.target)) {
      const std::string_view stub = contents_->code_in({call.target, call.target + stub_size});
      for (const Instruction& each : decode(contents_->machine.value(), stub, call.target))
        slot = slot != 0 ? slot : each.slot;
    }
    const std::string name(slot == 0 ? "" : contents_->symbol_in(slot));
    if (!name.empty()) known->second.emplace(Frame{short_name(name)}, Owner::system);
  }
  return known->second ? &*known->second : nullptr;
}

}  // namespace tare::causes
